// The readers of samples and counts. Each adds one input to the collector.
#ifndef PROFKIT_LIB_PROFGEN_INPUT_READERS_H
#define PROFKIT_LIB_PROFGEN_INPUT_READERS_H

#include "collector.h"

// It takes `*opened`, or opens the path if `opened` is null.
struct pk_error *pk_collect_recording(struct pk_collector *collector, const char *path,
                                      struct pk_input **opened);
struct pk_error *pk_collect_script(struct pk_collector *collector, const char *path);
struct pk_error *pk_collect_unsymbolized(struct pk_collector *collector, const char *path);

#endif

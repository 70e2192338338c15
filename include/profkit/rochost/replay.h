// Feeds a recorded trace to a plugin, as if one process were being profiled.
#ifndef PROFKIT_ROCHOST_REPLAY_H
#define PROFKIT_ROCHOST_REPLAY_H

#include "profkit/rochost/host.h"
#include "profkit/rocm/trace.h"

// Warns of events that the plugin interface has no record for.
// Memory: the distinct names, the buffers, and a sorter if there are counters.
struct pk_error *pk_replay_to_plugin(struct pk_roc_trace *trace,
                                     const struct pk_host_options *options);

#endif

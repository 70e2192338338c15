// Makes sample profiles from counts by context. Each fills a profile that is empty but for its
// names, and uses up the counters. The name filter and the density are left to the caller.
// Memory: the contexts with their lines, and the probes and sizes of the sampled functions.
#ifndef PROFKIT_LIB_PROFGEN_CONTEXT_GENERATE_H
#define PROFKIT_LIB_PROFGEN_CONTEXT_GENERATE_H

#include "counters.h"

// From lines or from probes, and then pre-inlined, trimmed and nested as the options say.
struct pk_error *pk_generate_with_contexts(struct pk_context_counters *counters,
                                           struct pk_sprof *profile);

// For a probe build without stacks: all counts are in the empty context. Cold functions stay.
struct pk_error *pk_generate_from_probes(struct pk_context_counters *counters,
                                         struct pk_sprof *profile);

// Only the last steps of the first, for a context-sensitive profile that was read from a file.
struct pk_error *pk_refinish_contexts(struct pk_code *code,
                                      const struct pk_context_options *options,
                                      struct pk_sprof *profile);

#endif

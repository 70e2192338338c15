// Feeds a recorded trace to a plugin, as if one process were being profiled.
#ifndef PROFKIT_ROCM_PLUGIN_HOST_REPLAY_H
#define PROFKIT_ROCM_PLUGIN_HOST_REPLAY_H

#include "profkit/rocm/plugin_host/host.h"
#include "profkit/rocm/trace/trace.h"

// Warns of events that the plugin interface has no record for.
// Memory: the distinct names, the buffers, and a sorter if there are counters.
struct pk_error *pk_replay_to_plugin(struct pk_roc_trace *trace,
                                     const struct pk_host_options *options);

#endif

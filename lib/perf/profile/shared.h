// What a recording and the text of `perf script` put into a profile alike.
#ifndef PROFKIT_LIB_PERF_PROFILE_SHARED_H
#define PROFKIT_LIB_PERF_PROFILE_SHARED_H

#include "profkit/perf/profile.h"

struct pk_error *pk_perf_add_event_column(struct pk_profile *profile, struct pk_str name,
                                          bool is_time, bool is_default, uint32_t *column);

// The parent for the task's stacks.
uint32_t pk_perf_add_task(struct pk_profile *profile, struct pk_perf_task task);

// The location that stands for the missing outer frames of a stack.
uint32_t pk_perf_add_cut_root(struct pk_profile *profile);

#endif

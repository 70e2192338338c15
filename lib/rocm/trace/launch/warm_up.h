// --skip-steps: drops what each process did until the end of its first steps, and the work that it
// launched by then, whenever that ran. Memory: two bits for each API call.
#ifndef PROFKIT_LIB_ROCM_TRACE_LAUNCH_WARM_UP_H
#define PROFKIT_LIB_ROCM_TRACE_LAUNCH_WARM_UP_H

#include "launch_marks.h"
#include "origins.h"

// All zeros is empty.
struct pk_roc_warm_up {
  struct pk_u64_vector ends; // by process; 0 for one that has no steps
  struct pk_roc_launch_marks early_calls;
  struct pk_roc_origins origins;
  bool has_warned;
  bool has_dropped_kernel, has_kept_kernel;
};

// Scans the trace's ranges and calls.
struct pk_error *pk_roc_warm_up_start(struct pk_roc_trace *trace, uint64_t step_count);
void pk_roc_warm_up_cleanup(struct pk_roc_warm_up *warm_up);

static inline uint64_t pk_roc_warm_up_end(const struct pk_roc_warm_up *warm_up, uint32_t process) {
  return process < warm_up->ends.size ? warm_up->ends.data[process] : 0;
}

// A range that lasts beyond the warm-up is no part of it.
bool pk_roc_is_warm_up(struct pk_roc_trace *trace, const struct pk_roc_event *event);

#endif

// A program's iterations: the ranges that --step matches, or PyTorch's `ProfilerStep#N`. One that
// lies inside another of its process is no step. Work belongs to the step during which it was
// launched, by any thread of the process, since a backward pass has a thread of its own. Memory:
// the steps, and what origins.h keeps if some kernel has no call.
#ifndef PROFKIT_LIB_ROCM_TRACE_LAUNCH_STEPS_H
#define PROFKIT_LIB_ROCM_TRACE_LAUNCH_STEPS_H

#include "../cover.h"
#include "origins.h"
#include "profkit/support/base/pattern.h"

struct pk_roc_step_names {
  const char *given; // by --step, or null
  struct pk_pattern *pattern;
  PK_VECTOR(int8_t) verdicts; // by name: 0 until known, then 1 or -1
};

struct pk_error *pk_roc_step_names_start(struct pk_roc_step_names *names, const char *pattern);
void pk_roc_step_names_cleanup(struct pk_roc_step_names *names);

bool pk_roc_is_step(struct pk_roc_trace *trace, const struct pk_roc_event *range);

struct pk_roc_step {
  uint64_t start, end;
  uint32_t name, process;
  bool is_selected; // by --from, --to and --skip-steps

  // Of its kernels, once activity.h has read them.
  uint64_t kernels;
  pk_u128 gpu;
  struct pk_roc_cover busy;
};

// All zeros is empty.
struct pk_roc_steps {
  PK_VECTOR(struct pk_roc_step) all;
  PK_VECTOR(struct pk_roc_spans) by_process; // starts in order, each with its index in `all`
  struct pk_roc_origins origins;

  // Once activity.h has read the kernels: those in some step, and the others.
  uint64_t kernels_inside, kernels_outside;
  pk_u128 gpu_outside;
};

// Scans the trace's ranges. It is an error if --step matches none.
struct pk_error *pk_roc_steps_read(struct pk_roc_trace *trace, struct pk_roc_steps *steps);
// An error that says how to name the steps, if there are none.
struct pk_error *pk_roc_require_steps(const struct pk_roc_steps *steps);
void pk_roc_steps_cleanup(struct pk_roc_steps *steps);

// For a kernel of the step with this index, which may be PK_NO_ID.
void pk_roc_count_in_step(struct pk_roc_steps *steps, uint32_t step, uint64_t duration);

// The index of the step that holds all of this period, or PK_NO_ID.
uint32_t pk_roc_find_step(const struct pk_roc_steps *steps, uint32_t process, uint64_t start,
                          uint64_t end);

#endif

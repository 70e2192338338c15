// A yes or no for each API call, to be looked up for the work that it launched.
// Memory: two bits for each call.
#ifndef PROFKIT_LIB_ROCM_TRACE_LAUNCH_MARKS_H
#define PROFKIT_LIB_ROCM_TRACE_LAUNCH_MARKS_H

#include "profkit/rocm/trace/trace.h"
#include "profkit/support/base/id_set.h"

// All zeros is empty. The older profilers count HIP and HSA calls apart, and an id then means the
// HIP call.
struct pk_roc_launch_marks {
  struct pk_roc_call_ids {
    struct pk_id_set all, marked;
  } hip_calls, other_calls;
};

void pk_roc_mark_call(struct pk_roc_launch_marks *marks, const struct pk_roc_trace *trace,
                      const struct pk_roc_event *call, bool is_marked);
// False if the work has no call.
bool pk_roc_find_mark(const struct pk_roc_launch_marks *marks, const struct pk_roc_trace *trace,
                      const struct pk_roc_event *work, bool *is_marked);
void pk_roc_launch_marks_cleanup(struct pk_roc_launch_marks *marks);

#endif

// Where and when work was launched, if the trace has no API call for it.
//
// Without API tracing, work carries the correlation id of the innermost range that is open on its
// thread, so that range is its origin. Outside such ranges it gets a new id. Ids rise with time, so
// it was then launched after the marker with the id before began, and before both the next marker
// and its own start.
//
// Memory: 40 bytes for each marker that has an id.
#ifndef PROFKIT_LIB_ROCM_TRACE_LAUNCH_ORIGINS_H
#define PROFKIT_LIB_ROCM_TRACE_LAUNCH_ORIGINS_H

#include "profkit/rocm/trace/trace.h"
#include "range_rule.h"

struct pk_roc_marker {
  uint64_t id; // scoped
  struct pk_roc_origin origin;
};

// All zeros is empty. Add every marker and call before asking.
struct pk_roc_origins {
  PK_VECTOR(struct pk_roc_marker) markers;
  bool is_sorted, has_read_markers;
  PK_VECTOR(bool) has_hip_calls; // by process

  // What the answers so far leave open.
  bool has_linked, has_unlinked; // work that carries the id of a call or a range, and other work
  bool may_miss_work;            // a range covers only part of an inferred origin
};

void pk_roc_origins_add_marker(struct pk_roc_origins *origins, const struct pk_roc_trace *trace,
                               const struct pk_roc_event *marker);

// Adds all markers of the trace, unless it has done so. Call it only once some work needs them.
struct pk_error *pk_roc_origins_read_markers(struct pk_roc_origins *origins,
                                             struct pk_roc_trace *trace);

static inline bool pk_roc_has_hip_calls(const struct pk_roc_origins *origins, uint32_t process) {
  return process < origins->has_hip_calls.size && origins->has_hip_calls.data[process];
}

static inline void pk_roc_origins_add_call(struct pk_roc_origins *origins,
                                           const struct pk_roc_event *call) {
  PK_GROW_TO(origins->has_hip_calls, call->process);
  origins->has_hip_calls.data[call->process] |= call->kind == PK_ROC_HIP;
}

// `origin` comes with the work's own start, thread and process. False if the trace does not tell.
bool pk_roc_infer_origin(struct pk_roc_origins *origins, const struct pk_roc_trace *trace,
                         uint64_t correlation, struct pk_roc_origin *origin);

// An error if the trace has neither calls nor markers that work could name.
struct pk_error *pk_roc_require_origins(const struct pk_roc_origins *origins,
                                        const struct pk_roc_trace *trace);
bool pk_roc_ranges_may_lack_kernels(const struct pk_roc_origins *origins);
// Warns if they may.
void pk_roc_warn_of_origins(const struct pk_roc_origins *origins);
void pk_roc_origins_cleanup(struct pk_roc_origins *origins);

#endif

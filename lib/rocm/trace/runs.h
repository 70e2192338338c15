// Which processes ran together. A folder that is used twice holds two recordings, whose processes
// are no ranks of one job. Memory: a few figures per process.
#ifndef PROFKIT_LIB_ROCM_TRACE_RUNS_H
#define PROFKIT_LIB_ROCM_TRACE_RUNS_H

#include "profkit/rocm/trace/trace.h"

struct pk_roc_process_span {
  uint64_t start, end; // of all its events; the end is 0 without any
  uint64_t kernels;
  uint32_t run; // from 1, once the runs are settled
};

// All zeros has seen no event.
struct pk_roc_runs {
  PK_VECTOR(struct pk_roc_process_span) by_process;
  uint32_t count;
};

static inline void pk_roc_runs_cleanup(struct pk_roc_runs *runs) { free(runs->by_process.data); }

static inline void pk_roc_runs_add(struct pk_roc_runs *runs, const struct pk_roc_event *event) {
  PK_GROW_TO(runs->by_process, event->process);
  struct pk_roc_process_span *span = &runs->by_process.data[event->process];
  span->start = span->end ? PK_MIN(span->start, event->start) : event->start;
  span->end = PK_MAX(span->end, event->end);
  span->kernels += event->kind == PK_ROC_KERNEL;
}

// On each host, processes that never overlap in time are separate runs, numbered in order. Those
// that are known to be different ranks stay together.
void pk_roc_runs_settle(struct pk_roc_runs *runs, const struct pk_roc_trace *trace);
// Warns if there are several, for a report that takes its processes for the ranks of one job.
void pk_roc_warn_of_runs(const struct pk_roc_runs *runs);

#endif

// The counters of each dispatch, from all passes. A pass is a run of its own, so its dispatches are
// matched to those of its program's other passes by device, dispatch id and kernel name. Where
// passes repeat a counter, the first counts.
// Memory: a sorter, the names of counters and kernels, and the dispatches that share one id.
#ifndef PROFKIT_LIB_ROCM_TRACE_DISPATCHES_H
#define PROFKIT_LIB_ROCM_TRACE_DISPATCHES_H

#include "state.h"

// Instances of a counter, such as a row for each die, are added up, and those of a rate averaged.
struct pk_roc_reading {
  uint32_t counter; // its number in `counters`
  uint32_t instances;
  double value;
};

struct pk_roc_dispatch {
  uint32_t name, device;
  uint64_t id, workgroups;
  uint64_t start, end; // in the first pass, or PK_ROC_NONE

  // In the pass whose calls and ranges are read.
  uint32_t process;
  uint64_t correlation, thread;
};

struct pk_roc_counter {
  uint32_t name;
  bool is_rate;
};

struct pk_roc_dispatch_scan {
  // It is asked once for each name. A dispatch without a wanted counter is left out.
  bool (*wants)(void *context, struct pk_str counter);
  // Gets the dispatches in the order of their ids.
  struct pk_error *(*take)(void *context, const struct pk_roc_dispatch *dispatch,
                           const struct pk_roc_reading *readings, size_t count);
  void *context;

  // The wanted ones, in the order in which they were asked about. They are complete before `take`.
  PK_VECTOR(struct pk_roc_counter) counters;
};

static inline void pk_roc_dispatch_scan_cleanup(struct pk_roc_dispatch_scan *scan) {
  free(scan->counters.data);
}

// It is an error if the input has no counters.
struct pk_error *pk_roc_scan_dispatches(struct pk_roc_trace *trace,
                                        struct pk_roc_dispatch_scan *scan);

#endif

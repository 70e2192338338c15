// What the reports on counters say of a kernel's dispatches, before their own columns.
#ifndef PROFKIT_LIB_ROCM_REPORT_DISPATCH_TOTAL_H
#define PROFKIT_LIB_ROCM_REPORT_DISPATCH_TOTAL_H

#include "../trace/dispatches.h"

// All zeros is empty.
struct pk_roc_dispatch_total {
  pk_u128 duration;
  uint64_t dispatches;
  uint32_t name;
  bool lacks_times;
};

static inline void pk_roc_add_dispatch(struct pk_roc_dispatch_total *total,
                                       const struct pk_roc_dispatch *dispatch) {
  total->name = dispatch->name;
  total->dispatches++;
  total->duration += dispatch->end - dispatch->start;
  total->lacks_times |= dispatch->start == PK_ROC_NONE;
}

// The longest goes first.
static inline int pk_roc_compare_dispatch_totals(const struct pk_roc_trace *trace,
                                                 const struct pk_roc_dispatch_total *a,
                                                 const struct pk_roc_dispatch_total *b) {
  int order = PK_COMPARE(b->duration, a->duration);
  return order ? order : pk_strpool_compare(a->name, b->name, trace->names);
}

#endif

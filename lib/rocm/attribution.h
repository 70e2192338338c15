// A kernel belongs to the roctx ranges that enclose its launching call, on that thread or of the
// whole process.
#ifndef PROFKIT_LIB_ROCM_ATTRIBUTION_H
#define PROFKIT_LIB_ROCM_ATTRIBUTION_H

#include "join.h"

struct pk_roc_range {
  uint64_t start, end;
  uint32_t name;
  uint32_t is_selected; // by the trace's filters
};

struct pk_roc_launch {
  uint32_t kernel, call; // names; without a call, PK_NO_ID
  uint64_t duration, thread, call_start;
  const struct pk_roc_range *ranges; // outermost first
  size_t range_count;
};

struct pk_roc_attribution {
  unsigned ignored_filters;                                            // for kernels
  void (*take_range)(void *context, const struct pk_roc_range *range); // may be null
  void (*take_launch)(void *context, const struct pk_roc_launch *launch);
  void *context;
};

// Gives all ranges, but no instants, and then all kernels.
struct pk_error *pk_roc_attribute(struct pk_roc_trace *trace,
                                  const struct pk_roc_attribution *attribution);

#endif

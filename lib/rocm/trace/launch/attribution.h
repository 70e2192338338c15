// Gives each kernel with the roctx ranges that it belongs to, by the rule of range_rule.h.
// Memory: two sorters, the open ranges, and what range_rule.h and origins.h keep.
#ifndef PROFKIT_LIB_ROCM_TRACE_LAUNCH_ATTRIBUTION_H
#define PROFKIT_LIB_ROCM_TRACE_LAUNCH_ATTRIBUTION_H

#include "join.h"
#include "profkit/model/provenance.h"

struct pk_roc_range {
  uint64_t start, end;
  uint32_t name;
  uint32_t shapes;          // of an operator's inputs; read only for `identify`
  uint32_t lane : 31;       // a number for its thread, or for its whole process
  uint32_t is_selected : 1; // by the trace's filters
};

struct pk_roc_launch {
  uint32_t kernel, call; // names; without a call, PK_NO_ID
  uint32_t process;
  uint64_t start, duration; // of the kernel
  uint64_t thread, call_start;
  const struct pk_roc_range *ranges; // outermost first
  size_t range_count;
  uint32_t lane;        // of the launching thread
  uint32_t helped_lane; // whose ranges it has as a helper's launch, or PK_NO_ID
};

struct pk_roc_attribution {
  unsigned ignored_filters;                                            // for kernels
  void (*take_range)(void *context, const struct pk_roc_range *range); // may be null
  void (*take_launch)(void *context, const struct pk_roc_launch *launch);
  // As in join.h; may be null. With it, ranges have their shapes.
  uint32_t (*identify)(void *context, const struct pk_roc_event *kernel);
  void *context;
  const char *counter;              // as in pk_roc_join
  bool needs_ranges;                // a trace that cannot give kernels to ranges is an error
  struct pk_provenance *provenance; // is told if ranges may lack kernels; may be null
};

// Gives all ranges, but no instants, and then all kernels.
struct pk_error *pk_roc_attribute(struct pk_roc_trace *trace,
                                  const struct pk_roc_attribution *attribution);

#endif

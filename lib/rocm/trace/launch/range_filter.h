// --range: keeps the events that belong to a range of one name, by the rule of range_rule.h.
// Memory: 16 bytes for each range of that name, and two bits for each API call.
#ifndef PROFKIT_LIB_ROCM_TRACE_LAUNCH_RANGE_FILTER_H
#define PROFKIT_LIB_ROCM_TRACE_LAUNCH_RANGE_FILTER_H

#include "launch_marks.h"
#include "origins.h"

// All zeros is empty.
struct pk_roc_range_filter {
  uint32_t name;
  struct pk_roc_range_rule rule;
  struct pk_roc_origins origins;
  PK_VECTOR(struct pk_roc_spans) ranges; // by lane and start; each value is the latest end so far
  struct pk_roc_launch_marks calls_in_range;
};

// Scans the trace's markers and calls.
struct pk_error *pk_roc_range_filter_start(struct pk_roc_trace *trace, const char *name);
void pk_roc_range_filter_cleanup(struct pk_roc_range_filter *filter);

bool pk_roc_is_in_range(struct pk_roc_trace *trace, const struct pk_roc_event *event);

#endif

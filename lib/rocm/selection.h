// The filters that all reports share.
#ifndef PROFKIT_LIB_ROCM_SELECTION_H
#define PROFKIT_LIB_ROCM_SELECTION_H

#include "lanes.h"
#include "places.h"
#include "profkit/support/pattern.h"
#include "profkit/support/sort.h"
#include "scoped_id.h"

struct pk_roc_window {
  uint64_t from, to;
};

// By start; each value is the latest end so far.
struct pk_roc_spans {
  struct pk_keyed *data;
  size_t size, capacity;
};

struct pk_roc_selection {
  unsigned filters; // those in use
  struct pk_pattern *pattern;
  PK_VECTOR(int8_t) name_verdicts, device_verdicts; // 0 until known, then 1 or -1
  PK_VECTOR(struct pk_str) devices;
  PK_VECTOR(struct pk_roc_window) windows; // by host

  uint32_t range_name;
  struct pk_roc_lanes lanes;
  PK_VECTOR(struct pk_roc_spans) ranges; // by lane
  struct pk_id_set calls_in_range;
};

// Scans the trace for what the filters need.
struct pk_error *pk_roc_selection_start(struct pk_roc_trace *trace,
                                        const struct pk_roc_options *options);
void pk_roc_selection_cleanup(struct pk_roc_selection *selection);

bool pk_roc_selects(struct pk_roc_trace *trace, const struct pk_roc_event *event,
                    unsigned ignored_filters);

// The filter by range alone.
bool pk_roc_is_in_range(struct pk_roc_trace *trace, const struct pk_roc_event *event);
// The part of the event that lies between --from and --to.
struct pk_roc_window pk_roc_clip(const struct pk_roc_trace *trace,
                                 const struct pk_roc_event *event);

#endif

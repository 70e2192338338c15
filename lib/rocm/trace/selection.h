// The filters that all reports share. Memory: a byte for each name and device, and what
// range_filter.h and warm_up.h keep.
#ifndef PROFKIT_LIB_ROCM_TRACE_SELECTION_H
#define PROFKIT_LIB_ROCM_TRACE_SELECTION_H

#include "../recordings/topology.h"
#include "launch/range_filter.h"
#include "launch/warm_up.h"
#include "profkit/support/base/pattern.h"
#include "scoped_id.h"

struct pk_roc_window {
  uint64_t from, to;
};

struct pk_roc_selection {
  unsigned filters; // those in use
  struct pk_pattern *pattern;
  PK_VECTOR(int8_t) name_verdicts, device_verdicts; // 0 until known, then 1 or -1
  struct pk_str_vector devices;
  PK_VECTOR(struct pk_roc_window) windows; // by host
  struct pk_u64_vector origins;            // by host: the time of its first event
  struct pk_u64_vector ends;               // by host: the time at which its last event ends
  bool lacks_times;                        // some counters do
  struct pk_roc_range_filter range;
  struct pk_roc_warm_up warm_up;
  bool keeps_to_own_thread;

  // The filters that were asked about some event, and those that some event passed.
  unsigned tried, passed;
  bool has_met_device; // whether one of the events that were tried by device had any
};

// Scans the trace for what the filters need.
struct pk_error *pk_roc_selection_start(struct pk_roc_trace *trace,
                                        const struct pk_roc_options *options);
void pk_roc_selection_cleanup(struct pk_roc_selection *selection);

// Fills in `origins`, from which --from and --to count, and `ends`, by a scan if none has done so
// yet.
struct pk_error *pk_roc_find_time_origins(struct pk_roc_trace *trace);

bool pk_roc_selects(struct pk_roc_trace *trace, const struct pk_roc_event *event,
                    unsigned ignored_filters);

// The part of the event that lies between --from and --to, and for a range, after the warm-up.
struct pk_roc_window pk_roc_clip(const struct pk_roc_trace *trace,
                                 const struct pk_roc_event *event);

#endif

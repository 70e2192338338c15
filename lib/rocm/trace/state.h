// An open trace, for the code of this family. Memory: its files, names, processes and devices.
#ifndef PROFKIT_LIB_ROCM_TRACE_STATE_H
#define PROFKIT_LIB_ROCM_TRACE_STATE_H

#include "../recordings/recordings.h"
#include "categories.h"
#include "event_cache.h"
#include "launch/steps.h"
#include "profkit/support/base/remap.h"
#include "selection.h"

struct pk_roc_trace {
  struct pk_strpool *names;
  struct pk_roc_sources sources;
  struct pk_roc_recordings recordings;
  struct pk_roc_topology topology;
  struct pk_roc_selection selection;
  struct pk_roc_categories categories;
  struct pk_roc_step_names step_names;
  struct pk_roc_event_cache cache;
  unsigned kinds_found;
  bool truncates_kernels, has_warned_of_passes, has_warned_of_messages;
  struct pk_remap kernel_names; // from those in the input to those that are shown
};

// Gives the query the source's events.
struct pk_error *pk_roc_read_events(struct pk_roc_trace *trace, struct pk_roc_survey *survey,
                                    const struct pk_roc_query *query);

#endif

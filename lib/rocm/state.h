// An open trace.
#ifndef PROFKIT_LIB_ROCM_STATE_H
#define PROFKIT_LIB_ROCM_STATE_H

#include "selection.h"
#include "sources.h"

struct pk_roc_trace {
  struct pk_strpool *names;
  struct pk_roc_sources sources;
  struct pk_roc_places places;
  struct pk_roc_selection selection;
  struct pk_idmap database_guids; // their rows in CSV files are repeats
  unsigned kinds_found;
  bool truncates_kernels, has_warned_of_passes;
  PK_VECTOR(uint32_t) truncated_plus_one; // by name
};

// Gives the query the source's events, or notes the devices that it describes.
struct pk_error *pk_roc_read_events(struct pk_roc_trace *trace, const struct pk_roc_source *source,
                                    const struct pk_roc_query *query);

#endif

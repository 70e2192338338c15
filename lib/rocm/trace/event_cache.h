// The times and links of a trace's events, kept from one scan so that later scans need not parse
// the input again. Memory: a spool for each kind.
#ifndef PROFKIT_LIB_ROCM_TRACE_EVENT_CACHE_H
#define PROFKIT_LIB_ROCM_TRACE_EVENT_CACHE_H

#include "profkit/rocm/trace/trace.h"
#include "profkit/support/io/input.h"

// All zeros is empty.
struct pk_roc_event_cache {
  unsigned kinds;
  struct pk_input *records[PK_ROC_KINDS];
};

// A scan that also fills the trace's cache, which must be empty, with the kernels, copies, calls
// and ranges among `query->kinds`. Of the ranges, only those are kept that can place a kernel in a
// step. `query->take` may be null.
struct pk_error *pk_roc_scan_into_cache(struct pk_roc_trace *trace,
                                        const struct pk_roc_query *query);

static inline bool pk_roc_cache_serves(const struct pk_roc_event_cache *cache,
                                       const struct pk_roc_query *query) {
  return !(query->kinds & ~cache->kinds) && query->detail <= PK_ROC_LINKS;
}

// Gives the events kind by kind, API calls first, and without their domains.
struct pk_error *pk_roc_scan_cache(struct pk_roc_trace *trace, const struct pk_roc_query *query);

// Later scans read the input again.
void pk_roc_event_cache_cleanup(struct pk_roc_event_cache *cache);

#endif

// Dispatches as kernels that last as long as one of their counters counts, so that the count can be
// given to calls and ranges as a time is. Memory: what dispatches.h says.
#ifndef PROFKIT_LIB_ROCM_TRACE_COUNTED_KERNELS_H
#define PROFKIT_LIB_ROCM_TRACE_COUNTED_KERNELS_H

#include "state.h"

// The counter may be in any letter case. Of the query, only `take` and `context` matter. It fails
// if no dispatch has the counter, or if that is a rate.
struct pk_error *pk_roc_scan_counted_kernels(struct pk_roc_trace *trace, const char *counter,
                                             const struct pk_roc_query *query);

#endif

// How far one rank's clock is ahead of another's, going by the ends of their collective kernels.
#ifndef PROFKIT_LIB_ROCM_TRACE_ACTIVITY_CLOCK_OFFSET_H
#define PROFKIT_LIB_ROCM_TRACE_ACTIVITY_CLOCK_OFFSET_H

#include "../launch/range_rule.h"

// Both have as many kernels, sorted by start. The offset is 0 unless the kernels show one clearly.
// Returns false if they are too few to show that there is none.
bool pk_roc_find_clock_offset(const struct pk_roc_spans *reference,
                              const struct pk_roc_spans *other, int64_t *offset);

#endif

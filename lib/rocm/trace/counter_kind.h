// Tells the counters that add up from those that do not. A trace gives only their names.
#ifndef PROFKIT_LIB_ROCM_TRACE_COUNTER_KIND_H
#define PROFKIT_LIB_ROCM_TRACE_COUNTER_KIND_H

#include "profkit/support/base/str.h"

// True for a percentage, a rate, an average or a property of the device; false for a count.
bool pk_roc_counter_is_rate(struct pk_str name);

#endif

// What can be compared or limited of a function.
#ifndef PROFKIT_MODEL_METRIC_H
#define PROFKIT_MODEL_METRIC_H

#include "profkit/model/costs.h"

// Diffs have the first four, and only budgets have the last.
enum pk_metric {
  PK_METRIC_SELF,
  PK_METRIC_TOTAL,
  PK_METRIC_CALLS,
  PK_METRIC_MEAN,
  PK_METRIC_MEDIAN,
  PK_METRIC_P90,
  PK_METRIC_P99,
  PK_METRIC_MAX,
  PK_METRIC_SHARE,
  PK_METRICS
};

// The first four, and a null.
extern const char *const pk_metric_names[];

// Whether it is worked out from the durations of single calls.
static inline bool pk_metric_needs_durations(int metric) {
  return metric >= PK_METRIC_MEDIAN && metric <= PK_METRIC_MAX;
}

// Whether it is the cost of one call, rather than of all.
static inline bool pk_metric_is_per_call(int metric) {
  return metric == PK_METRIC_MEAN || pk_metric_needs_durations(metric);
}

const char *pk_metric_name(int metric);
const char *pk_metric_unit(int metric, const struct pk_costs *costs);

// An error if this kind of profile does not have the metric.
struct pk_error *pk_metric_check(int metric, const struct pk_costs *costs);

// Whether the metric of a function, or of one of its lines, with this cost is an estimate.
bool pk_metric_is_estimate(int metric, const struct pk_costs *costs, struct pk_cost cost);

// Whether the true figures may be greater, because the recording has missed something.
bool pk_metric_is_lower_bound(int metric, const struct pk_costs *costs);

// A function's figure in one run, counted from 0, of costs with PK_COSTS_RUNS. NAN for a figure per
// call where there is no call.
double pk_metric_in_run(int metric, const struct pk_costs *costs, uint32_t run, uint32_t function);

// For the first four.
uint64_t pk_metric_value(int metric, struct pk_cost cost);

#endif

// What can be compared or limited of a function.
#ifndef PROFKIT_MODEL_METRIC_H
#define PROFKIT_MODEL_METRIC_H

#include "profkit/model/costs.h"

// The last two are only for budgets.
enum pk_metric {
  PK_METRIC_SELF,
  PK_METRIC_TOTAL,
  PK_METRIC_CALLS,
  PK_METRIC_MEAN,
  PK_METRIC_P99,
  PK_METRIC_SHARE,
  PK_METRICS
};

// The first four, and a null.
extern const char *const pk_metric_names[];

const char *pk_metric_name(int metric);
const char *pk_metric_unit(int metric, const struct pk_costs *costs);

// An error if this kind of profile does not have the metric.
struct pk_error *pk_metric_check(int metric, const struct pk_costs *costs);

// Whether the metric of a function, or of one of its lines, with this cost is an estimate.
bool pk_metric_is_estimate(int metric, const struct pk_costs *costs, struct pk_cost cost);

// For the first four.
uint64_t pk_metric_value(int metric, struct pk_cost cost);

#endif

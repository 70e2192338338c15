#include "profkit/model/metric.h"

const char *const pk_metric_names[] = {"self", "total", "calls", "mean", NULL};

const char *pk_metric_name(int metric) {
  return metric == PK_METRIC_P99     ? "p99"
         : metric == PK_METRIC_SHARE ? "share"
                                     : pk_metric_names[metric];
}

const char *pk_metric_unit(int metric, const struct pk_costs *costs) {
  return metric == PK_METRIC_CALLS   ? "calls"
         : metric == PK_METRIC_SHARE ? "%"
                                     : pk_costs_unit(costs);
}

struct pk_error *pk_metric_check(int metric, const struct pk_costs *costs) {
  if ((metric == PK_METRIC_CALLS || metric == PK_METRIC_MEAN) && !costs->has_calls)
    return pk_error_new("%s needs call counts, and there are none in %s", pk_metric_name(metric),
                        costs->title);
  if (metric == PK_METRIC_TOTAL && costs->profile->provenance.lacks_stacks)
    return pk_error_new(
        "total needs stacks, and there are none in %s; use self, or `perf record -g`",
        costs->title);
  if (metric == PK_METRIC_P99 && !costs->latencies)
    return pk_error_new("p99 needs the durations of single calls, and there are none in %s",
                        costs->title);
  return NULL;
}

bool pk_metric_is_estimate(int metric, const struct pk_costs *costs, struct pk_cost cost) {
  unsigned estimates = pk_costs_estimates(costs);
  bool has_callees =
      (metric == PK_METRIC_TOTAL || metric == PK_METRIC_MEAN) && cost.total > cost.self;
  return estimates & PK_ESTIMATED_SELF || (estimates & PK_ESTIMATED_TOTALS && has_callees);
}

uint64_t pk_metric_value(int metric, struct pk_cost cost) {
  if (metric == PK_METRIC_MEAN)
    return cost.calls ? (uint64_t)pk_divide_rounded(cost.total, cost.calls) : 0;
  return metric == PK_METRIC_SELF ? cost.self : metric == PK_METRIC_TOTAL ? cost.total : cost.calls;
}

#include "profkit/model/metric.h"

#include <math.h>

const char *const pk_metric_names[] = {"self", "total", "calls", "mean", NULL};

const char *pk_metric_name(int metric) {
  static const char *const others[] = {"median", "p90", "p99", "max", "share"};
  return metric < PK_METRIC_MEDIAN ? pk_metric_names[metric] : others[metric - PK_METRIC_MEDIAN];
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
        "total needs stacks, and there are none in %s; use self%s", costs->title,
        pk_provenance_is_of_perf(&costs->profile->provenance) ? ", or `perf record -g`" : "");
  if (pk_metric_needs_durations(metric) && !(costs->latencies && costs->is_time))
    return pk_error_new("%s needs the durations of single calls, and there are none in %s",
                        pk_metric_name(metric), costs->title);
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

bool pk_metric_is_lower_bound(int metric, const struct pk_costs *costs) {
  unsigned shortfalls = costs->profile->provenance.shortfalls;
  return shortfalls & (PK_MISSED_RECORDS | PK_MISSED_WORK) ||
         (shortfalls & PK_MISSED_CALLERS && metric == PK_METRIC_TOTAL) ||
         (shortfalls & PK_MISSED_EXITS && metric != PK_METRIC_CALLS && costs->is_time);
}

double pk_metric_in_run(int metric, const struct pk_costs *costs, uint32_t run, uint32_t function) {
  uint64_t whole = costs->runs.data[run].total;
  struct pk_cost cost = costs->runs.data[run].functions[function].cost;
  if (metric == PK_METRIC_SHARE)
    return whole ? 100 * (double)cost.self / (double)whole : 0;
  if (!pk_metric_needs_durations(metric))
    return metric == PK_METRIC_MEAN && !cost.calls ? NAN : (double)pk_metric_value(metric, cost);
  struct pk_latency latency = pk_costs_latency(costs, run, function);
  if (!latency.calls)
    return NAN;
  return (double)(metric == PK_METRIC_MAX ? latency.max
                                          : latency.percentiles[metric - PK_METRIC_MEDIAN]);
}

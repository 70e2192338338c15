// Runs against a baseline: each function that is large enough to matter, and the whole.
#include "profkit/analysis/check.h"

#include "profkit/support/base/significance.h"
#include "profkit/support/base/sort.h"

#include <math.h>

void pk_comparison_cleanup(struct pk_comparison *comparison) {
  PK_FOR_EACH (run, comparison->runs)
    free(run->functions.data);
  free(comparison->runs.data);
}

struct pk_error *pk_comparison_start(struct pk_comparison *comparison,
                                     struct pk_comparison_texts texts) {
  struct pk_amount increase, alpha;
  if (!pk_parse_amount(texts.max_increase ? texts.max_increase : "5%", &increase) ||
      (increase.unit != PK_PERCENT_AMOUNT && increase.value > 0))
    return pk_error_new("--max-increase: '%s' is not a percentage such as 5%%", texts.max_increase);
  if (!pk_parse_amount(texts.floor ? texts.floor : "1%", &comparison->floor))
    return pk_error_new("--floor: '%s' is not an amount such as 2ms, 1000 or 1%%", texts.floor);
  if (!pk_parse_amount(texts.alpha ? texts.alpha : "0.01", &alpha) ||
      alpha.unit != PK_PLAIN_AMOUNT || *alpha.counted || alpha.value <= 0 || alpha.value >= 1)
    return pk_error_new("--alpha: '%s' is not between 0 and 1", texts.alpha);
  comparison->max_increase = increase.value;
  comparison->alpha = alpha.value;
  return NULL;
}

static struct pk_run take_figures(int metric, const struct pk_costs *costs, bool is_baseline) {
  struct pk_run run = {
      is_baseline,
      {.value = costs->total, .is_estimate = pk_costs_estimates(costs) & PK_ESTIMATED_SELF}};
  PK_FOR_EACH (function, costs->functions) {
    struct pk_cost cost = function->cost;
    run.whole.calls = pk_add_capped(run.whole.calls, cost.calls);
    PK_PUSH(run.functions, (struct pk_run_figure){pk_metric_value(metric, cost), cost.calls,
                                                  pk_metric_is_estimate(metric, costs, cost)});
  }
  if (metric == PK_METRIC_CALLS)
    run.whole.value = run.whole.calls;
  return run;
}

struct pk_error *pk_comparison_add(struct pk_comparison *comparison, const struct pk_costs *costs,
                                   bool is_baseline) {
  PK_TRY(pk_metric_check(comparison->metric, costs));
  if (comparison->column && !pk_columns_are_comparable(comparison->column, costs->column)) {
    struct pk_error *error =
        pk_error_new("%s measures %s, and the runs before it ", costs->title, costs->measure.data);
    pk_put_measure(&error->message, comparison->column);
    return error;
  }
  comparison->column = costs->column;
  comparison->unit = pk_metric_unit(comparison->metric, costs);
  const struct pk_amount *floor = &comparison->floor;
  if (floor->value > 0 && floor->unit != PK_PERCENT_AMOUNT &&
      !pk_amount_fits(floor, comparison->unit))
    return pk_error_new("--floor needs to be a percentage or %s",
                        strcmp(comparison->unit, "ns") == 0 ? "a time" : "a plain number");
  PK_PUSH(comparison->runs, take_figures(comparison->metric, costs, is_baseline));
  return PK_LAST(comparison->runs).whole.value
             ? NULL
             : pk_error_new("%s holds nothing to compare", costs->title);
}

// A function's figures in the runs of the baseline, or in the others.
struct side {
  struct pk_sample values, calls;
  bool is_estimate;
};

// PK_NO_ID is the whole. A run without calls says nothing about a function's mean.
static struct side gather(const struct pk_comparison *comparison, uint32_t function,
                          bool is_baseline) {
  struct side side = {0};
  PK_FOR_EACH (run, comparison->runs) {
    struct pk_run_figure figure = function == PK_NO_ID ? run->whole : (struct pk_run_figure){0};
    if (function < run->functions.size)
      figure = run->functions.data[function];
    bool lacks_mean = comparison->metric == PK_METRIC_MEAN && function != PK_NO_ID && !figure.calls;
    if (run->is_baseline != is_baseline || lacks_mean)
      continue;
    pk_sample_add(&side.values, (double)figure.value);
    pk_sample_add(&side.calls, (double)figure.calls);
    side.is_estimate |= figure.is_estimate;
  }
  return side;
}

// A percentage is of the baseline's whole; for a mean, all calls of the function count.
static double find_floor(const struct pk_comparison *comparison, double calls) {
  if (comparison->floor.unit != PK_PERCENT_AMOUNT)
    return comparison->floor.value;
  return gather(comparison, PK_NO_ID, true).values.mean * comparison->floor.value / 100 /
         (comparison->metric == PK_METRIC_MEAN ? calls : 1);
}

static void add_verdict(const struct pk_comparison *comparison, uint32_t function,
                        struct pk_verdicts *verdicts) {
  struct side old = gather(comparison, function, true), new = gather(comparison, function, false);
  struct pk_sample before = old.values, after = new.values;
  if (after.count == 0 || before.count == 0)
    return;
  double floor = find_floor(comparison, new.calls.mean);
  if (function != PK_NO_ID && fmax(before.mean, after.mean) <= floor)
    return;
  double limit = before.mean + fmax(floor, before.mean * comparison->max_increase / 100);
  double p_value = before.count + after.count > 2 ? pk_p_of_increase(before, after) : NAN;
  PK_PUSH(*verdicts, (struct pk_verdict){.function = function,
                                         .metric = comparison->metric,
                                         .unit = comparison->unit,
                                         .value = after.mean,
                                         .limit = limit,
                                         .baseline = before.mean,
                                         .p_value = p_value,
                                         .is_over = after.mean > limit,
                                         .is_estimate = new.is_estimate,
                                         .is_baseline_estimate = old.is_estimate});
}

struct pk_error *pk_comparison_judge(const struct pk_comparison *comparison,
                                     const struct pk_functions *functions,
                                     struct pk_verdicts *verdicts) {
  size_t first = verdicts->size, count = functions->size;
  if (comparison->metric != PK_METRIC_MEAN)
    add_verdict(comparison, PK_NO_ID, verdicts);
  PK_AUTO_FREE uint32_t *order = pk_sorted_ids(count, pk_functions_compare, functions);
  for (size_t i = 0; i < count; i++)
    add_verdict(comparison, order[i], verdicts);
  if (verdicts->size == first)
    return pk_error_new("no function above the floor is in both the baseline and the input");

  PK_AUTO_VECTOR(double) p_values = {0};
  for (size_t i = first; i < verdicts->size; i++)
    if (!isnan(verdicts->data[i].p_value))
      PK_PUSH(p_values, verdicts->data[i].p_value);
  pk_correct_p_values(p_values.data, p_values.size);
  for (size_t i = first, next = 0; next < p_values.size; i++) {
    struct pk_verdict *verdict = &verdicts->data[i];
    if (!isnan(verdict->p_value)) {
      verdict->p_value = p_values.data[next++];
      verdict->is_over &= verdict->p_value < comparison->alpha;
    }
  }
  return NULL;
}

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
      alpha.unit != PK_PLAIN_AMOUNT || alpha.value <= 0 || alpha.value >= 1)
    return pk_error_new("--alpha: '%s' is not between 0 and 1", texts.alpha);
  comparison->max_increase = increase.value;
  comparison->alpha = alpha.value;
  return NULL;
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
  enum pk_amount_unit unit = strcmp(comparison->unit, "ns") == 0 ? PK_TIME_AMOUNT : PK_PLAIN_AMOUNT;
  if (comparison->floor.value > 0 && comparison->floor.unit != unit &&
      comparison->floor.unit != PK_PERCENT_AMOUNT)
    return pk_error_new("--floor needs to be a percentage or %s",
                        unit == PK_TIME_AMOUNT ? "a time" : "a plain number");
  struct pk_run run = {is_baseline, {costs->total, costs->total}};
  PK_FOR_EACH (function, costs->functions)
    run.whole.calls = pk_add_capped(run.whole.calls, function->cost.calls);
  if (comparison->metric == PK_METRIC_CALLS ? !run.whole.calls : !costs->total)
    return pk_error_new("%s holds nothing to compare", costs->title);
  PK_APPEND(run.functions, costs->functions.data, costs->functions.size);
  PK_PUSH(comparison->runs, run);
  return NULL;
}

struct figures {
  struct pk_sample sides[2]; // the new runs, and the baseline
  double calls;              // on average, in the new runs
};

// PK_NO_ID is the whole. A run without calls says nothing about a mean.
static struct figures gather(const struct pk_comparison *comparison, uint32_t name) {
  struct figures figures = {0};
  struct pk_sample calls = {0};
  PK_FOR_EACH (run, comparison->runs) {
    struct pk_cost cost = name == PK_NO_ID             ? run->whole
                          : name < run->functions.size ? run->functions.data[name].cost
                                                       : (struct pk_cost){0};
    if (comparison->metric == PK_METRIC_MEAN && !cost.calls)
      continue;
    pk_sample_add(&figures.sides[run->is_baseline],
                  (double)pk_metric_value(comparison->metric, cost));
    if (!run->is_baseline)
      pk_sample_add(&calls, (double)cost.calls);
  }
  figures.calls = calls.mean;
  return figures;
}

// A percentage is of the baseline's whole; for a mean, all calls of the function count.
static double find_floor(const struct pk_comparison *comparison, const struct figures *figures) {
  if (comparison->floor.unit != PK_PERCENT_AMOUNT)
    return comparison->floor.value;
  struct pk_sample whole = {0};
  PK_FOR_EACH (run, comparison->runs)
    if (run->is_baseline)
      pk_sample_add(&whole, (double)(comparison->metric == PK_METRIC_CALLS ? run->whole.calls
                                                                           : run->whole.total));
  return whole.mean * comparison->floor.value / 100 /
         (comparison->metric == PK_METRIC_MEAN ? figures->calls : 1);
}

static void add_verdict(const struct pk_comparison *comparison, uint32_t name, struct pk_str text,
                        struct pk_verdicts *verdicts) {
  struct figures figures = gather(comparison, name);
  struct pk_sample after = figures.sides[0], before = figures.sides[1];
  if (after.count == 0 || before.count == 0)
    return;
  double floor = find_floor(comparison, &figures);
  if (name != PK_NO_ID && fmax(before.mean, after.mean) <= floor)
    return;
  double limit = before.mean + fmax(floor, before.mean * comparison->max_increase / 100);
  double p_value = before.count + after.count > 2 ? pk_p_of_increase(before, after) : NAN;
  PK_PUSH(*verdicts, (struct pk_verdict){text, comparison->metric, comparison->unit, after.mean,
                                         limit, after.mean > limit, before.mean, p_value});
}

struct pk_error *pk_comparison_judge(const struct pk_comparison *comparison,
                                     const struct pk_functions *functions,
                                     struct pk_verdicts *verdicts) {
  size_t first = verdicts->size, count = functions->size;
  if (comparison->metric != PK_METRIC_MEAN)
    add_verdict(comparison, PK_NO_ID, PK_STR("(whole)"), verdicts);
  PK_AUTO_FREE uint32_t *order = pk_sorted_ids(count, pk_functions_compare, functions);
  for (size_t i = 0; i < count; i++)
    add_verdict(comparison, order[i], pk_function_label(functions, order[i]), verdicts);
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

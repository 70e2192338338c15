// Budgets: their text, and the worst figure of each function that they match.
#include "profkit/analysis/check.h"

#include "profkit/model/matching.h"
#include "profkit/support/base/cxx_name.h"
#include "profkit/support/base/sort.h"
#include "profkit/support/io/reader.h"

#include <math.h>

static char *copy_trimmed(struct pk_str text) {
  text = pk_str_trim(text);
  char *copy = PK_NEW(char, text.size + 1);
  pk_copy(copy, text);
  return copy;
}

// A name may hold both marks, so they are looked for from the end.
static struct pk_error *parse_budget(struct pk_str text, struct pk_budget *budget) {
  const char *equals = memrchr(text.data, '=', text.size);
  const char *colon = equals ? memrchr(text.data, ':', (size_t)(equals - text.data)) : NULL;
  if (!colon || colon == text.data)
    return pk_error_new("a budget is NAME:METRIC=LIMIT, such as parse:total=20ms");
  budget->pattern =
      copy_trimmed(pk_name_across_builds(pk_str_trim(pk_str_between(text.data, colon))));
  PK_AUTO_FREE char *metric = copy_trimmed(pk_str_between(colon + 1, equals));
  PK_AUTO_FREE char *limit = copy_trimmed(pk_str_between(equals + 1, pk_str_end(text)));
  while (budget->metric < PK_METRICS && strcasecmp(metric, pk_metric_name(budget->metric)) != 0)
    budget->metric++;
  if (budget->metric == PK_METRICS)
    return pk_error_new("the metric is not self, total, calls, mean, p99 or share");
  if (!pk_parse_amount(limit, &budget->limit))
    return pk_error_new("the limit is not an amount such as 2.5ms, 1000, 4MiB or 5%%");
  return NULL;
}

struct pk_error *pk_budgets_add(struct pk_budgets *budgets, struct pk_str text) {
  text = pk_str_trim(text);
  if (text.size > 1 && strchr("'\"", text.data[0]) && text.data[text.size - 1] == text.data[0])
    text = (struct pk_str){text.data + 1, text.size - 2};
  PK_PUSH(*budgets, (struct pk_budget){copy_trimmed(text)});
  return pk_error_within(parse_budget(text, &PK_LAST(*budgets)), "'%.*s'", PK_EXCERPT(text));
}

// `#12:calls=3` is for an XRay function without a name, and `{lambda()#1}` is part of one.
static struct pk_error *add_line(void *budgets, struct pk_str line) {
  for (size_t at = 0; at < line.size; at++) {
    bool is_id = at + 1 < line.size && pk_is_digit(line.data[at + 1]) && !at;
    if (line.data[at] == '#' && !is_id && (!at || pk_is_blank(line.data[at - 1])))
      line.size = at;
  }
  return line.size ? pk_budgets_add(budgets, line) : NULL;
}

struct pk_error *pk_budgets_read(struct pk_budgets *budgets, const char *path) {
  size_t count = budgets->size;
  PK_TRY(pk_read_lines(path, add_line, budgets));
  return budgets->size > count ? NULL : pk_error_new("%s: the file holds no budget", path);
}

void pk_budgets_cleanup(struct pk_budgets *budgets) {
  PK_FOR_EACH (budget, *budgets) {
    free(budget->text);
    free(budget->pattern);
    free(budget->worst.data);
  }
  free(budgets->data);
}

static struct pk_error *check_unit(struct pk_budget *budget, const struct pk_costs *run) {
  PK_TRY(pk_metric_check(budget->metric, run));
  budget->unit = pk_metric_unit(budget->metric, run);
  if (pk_amount_fits(&budget->limit, budget->unit))
    return NULL;
  if (budget->metric == PK_METRIC_SHARE)
    return pk_error_new("the limit needs a unit, as in 5%%");
  if (strcmp(budget->unit, "ns") == 0)
    return pk_error_new("the limit needs a unit, as in 20ms");
  return pk_error_new("%s counts %s, so the limit is a plain number%s", run->title, budget->unit,
                      strcmp(budget->unit, "bytes") == 0 ? " or a size such as 4MiB" : "");
}

static bool matches(const struct pk_budget *budget, const struct pk_functions *functions,
                    uint32_t id) {
  return pk_cxx_name_matches(budget->pattern, pk_function_name(functions, id).data) ||
         strcmp(budget->pattern, pk_function_label(functions, id).data) == 0;
}

static struct pk_error *find_value(int metric, const struct pk_costs *run, uint32_t function,
                                   double *value) {
  struct pk_cost cost = run->functions.data[function].cost;
  struct pk_str label = pk_costs_label(run, function);
  if (metric == PK_METRIC_P99 && !run->latencies[function].calls)
    return pk_error_new("the input has no durations of %.*s", PK_EXCERPT(label));
  if (metric == PK_METRIC_MEAN && !cost.calls)
    return pk_error_new("the input has no call count of %.*s", PK_EXCERPT(label));
  if (metric == PK_METRIC_P99)
    *value = (double)run->latencies[function].percentiles[PK_99TH_PERCENTILE];
  else if (metric == PK_METRIC_SHARE)
    *value = run->total ? 100 * (double)cost.self / (double)run->total : 0;
  else
    *value = (double)pk_metric_value(metric, cost);
  return NULL;
}

static struct pk_error *measure(struct pk_budget *budget, const struct pk_costs *run) {
  PK_TRY(check_unit(budget, run));
  for (uint32_t id = 0; id < run->functions.size; id++) {
    if (!run->functions.data[id].is_present || !matches(budget, run->profile->functions, id))
      continue;
    double value = 0;
    PK_TRY(find_value(budget->metric, run, id, &value));
    PK_GROW_TO(budget->worst, id);
    struct pk_worst_run *worst = &budget->worst.data[id];
    worst->is_matched = true;
    worst->is_estimate |= pk_metric_is_estimate(budget->metric, run, run->functions.data[id].cost);
    worst->value = fmax(worst->value, value);
  }
  return NULL;
}

struct pk_error *pk_budgets_measure(struct pk_budgets *budgets, const struct pk_costs *run) {
  PK_FOR_EACH (budget, *budgets)
    PK_TRY(pk_error_within(measure(budget, run), "'%s'", budget->text));
  return NULL;
}

struct pk_error *pk_budgets_judge(const struct pk_budgets *budgets,
                                  const struct pk_functions *functions,
                                  struct pk_verdicts *verdicts) {
  PK_FOR_EACH (budget, *budgets) {
    PK_AUTO(pk_id_vector) matched = {0};
    for (uint32_t id = 0; id < budget->worst.size; id++)
      if (budget->worst.data[id].is_matched)
        PK_PUSH(matched, id);
    if (!matched.size) {
      struct pk_error *error = pk_error_new("'%s' matches nothing", budget->text);
      error->hint = "prof-report with the same options lists the names";
      return error;
    }
    pk_sort_ids(matched.data, matched.size, pk_functions_compare, functions);
    PK_FOR_EACH (id, matched) {
      struct pk_worst_run worst = budget->worst.data[*id];
      PK_PUSH(*verdicts, (struct pk_verdict){.function = *id,
                                             .metric = budget->metric,
                                             .unit = budget->unit,
                                             .value = worst.value,
                                             .limit = budget->limit.value,
                                             .baseline = NAN,
                                             .p_value = NAN,
                                             .is_over = worst.value > budget->limit.value,
                                             .is_estimate = worst.is_estimate});
    }
  }
  return NULL;
}

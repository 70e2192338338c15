#include "profkit/analysis/check.h"

#include "profkit/model/matching.h"
#include "profkit/support/base/cxx_name.h"
#include "profkit/support/base/sort.h"
#include "profkit/support/cli/quantity.h"
#include "profkit/support/io/reader.h"

#include <math.h>

bool pk_parse_amount(const char *text, struct pk_amount *amount) {
  uint64_t nanoseconds;
  if (pk_parse_duration(text, &nanoseconds)) {
    *amount = (struct pk_amount){(double)nanoseconds, PK_TIME_AMOUNT};
    return true;
  }
  char *end;
  double value = strtod(text, &end);
  const char *unit = end + strspn(end, " ");
  *amount = (struct pk_amount){value, strcmp(unit, "%") == 0 ? PK_PERCENT_AMOUNT : PK_PLAIN_AMOUNT};
  bool is_count = !*unit || strcasecmp(unit, "calls") == 0 || strcasecmp(unit, "samples") == 0;
  return end > text && isfinite(value) && value >= 0 &&
         (amount->unit == PK_PERCENT_AMOUNT || is_count);
}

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
    return pk_error_new("the limit is not an amount such as 2.5ms, 1000 or 5%%");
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
  enum pk_amount_unit wanted = budget->metric == PK_METRIC_SHARE ? PK_PERCENT_AMOUNT
                               : strcmp(budget->unit, "ns") == 0 ? PK_TIME_AMOUNT
                                                                 : PK_PLAIN_AMOUNT;
  if (budget->limit.unit == wanted)
    return NULL;
  if (wanted == PK_PLAIN_AMOUNT)
    return pk_error_new("%s counts %s, so the limit is a plain number", run->title, budget->unit);
  return pk_error_new("the limit needs a unit, as in %s", wanted == PK_TIME_AMOUNT ? "20ms" : "5%");
}

static bool matches(const struct pk_budget *budget, const struct pk_functions *functions,
                    uint32_t id) {
  return pk_cxx_name_matches(budget->pattern, pk_function_name(functions, id).data) ||
         strcmp(budget->pattern, pk_function_label(functions, id).data) == 0;
}

static struct pk_error *measure(struct pk_budget *budget, const struct pk_costs *run) {
  PK_TRY(check_unit(budget, run));
  for (uint32_t name = 0; name < run->functions.size; name++) {
    struct pk_cost cost = run->functions.data[name].cost;
    struct pk_str text = pk_costs_label(run, name);
    if (!run->functions.data[name].is_present || !matches(budget, run->profile->functions, name))
      continue;
    bool is_p99 = budget->metric == PK_METRIC_P99;
    if ((is_p99 && !run->latencies[name].calls) ||
        (budget->metric == PK_METRIC_MEAN && !cost.calls))
      return pk_error_new("the input has no %s of %.*s", is_p99 ? "durations" : "call count",
                          PK_EXCERPT(text));
    double value = is_p99 ? (double)run->latencies[name].percentiles[PK_99TH_PERCENTILE]
                   : budget->metric != PK_METRIC_SHARE
                       ? (double)pk_metric_value(budget->metric, cost)
                   : run->total ? 100 * (double)cost.self / (double)run->total
                                : 0;
    PK_GROW_TO(budget->worst, name);
    budget->worst.data[name] =
        (struct pk_worst_run){true, fmax(budget->worst.data[name].value, value)};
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
    PK_AUTO_VECTOR(uint32_t) matched = {0};
    for (uint32_t name = 0; name < budget->worst.size; name++)
      if (budget->worst.data[name].is_matched)
        PK_PUSH(matched, name);
    if (!matched.size) {
      struct pk_error *error = pk_error_new("'%s' matches nothing", budget->text);
      error->hint = "prof-report with the same options lists the names";
      return error;
    }
    pk_sort_ids(matched.data, matched.size, pk_functions_compare, functions);
    PK_FOR_EACH (name, matched) {
      double value = budget->worst.data[*name].value;
      PK_PUSH(*verdicts, (struct pk_verdict){pk_function_label(functions, *name), budget->metric,
                                             budget->unit, value, budget->limit.value,
                                             value > budget->limit.value, NAN, NAN});
    }
  }
  return NULL;
}

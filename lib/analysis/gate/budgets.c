#include "budgets.h"

#include "name_index.h"
#include "profkit/model/matching.h"
#include "profkit/support/io/reader.h"

#include <fnmatch.h>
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
    return pk_error_new(
        "the metric is not self, total, calls, mean, median, p90, p99, max or share");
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
  }
  free(budgets->data);
}

static struct pk_error *check_unit(const struct pk_budget *budget, const struct pk_costs *input) {
  PK_TRY(pk_metric_check(budget->metric, input));
  const char *unit = pk_metric_unit(budget->metric, input);
  if (pk_amount_fits(&budget->limit, unit))
    return NULL;
  if (budget->metric == PK_METRIC_SHARE)
    return pk_error_new("the limit needs a unit, as in 5%%");
  if (strcmp(unit, "ns") == 0)
    return pk_error_new("the limit needs a unit, as in 20ms");
  return pk_error_new("%s counts %s, so the limit is a plain number%s", input->title, unit,
                      strcmp(unit, "bytes") == 0 ? " or a size such as 4MiB" : "");
}

struct judge {
  const struct pk_side *side;
  struct pk_name_index index;
  struct pk_id_vector unnamed; // XRay's functions that have only an id
  struct pk_verdicts *verdicts;
};

static void judge_cleanup(struct judge *judge) {
  pk_name_index_cleanup(&judge->index);
  pk_id_vector_cleanup(&judge->unnamed);
}

static struct judge start_judge(const struct pk_side *side, struct pk_verdicts *verdicts) {
  const struct pk_functions *functions = side->data->profile->functions;
  struct judge judge = {side, .verdicts = verdicts};
  PK_AUTO(pk_id_vector) present = {0};
  for (uint32_t id = 0; id < functions->size; id++) {
    if (!pk_side_figures(side, PK_METRIC_SELF, id).is_present)
      continue;
    PK_PUSH(present, id);
    struct pk_str name = pk_function_name(functions, id);
    if (name.size > 1 && name.data[0] == '#' && pk_is_digit(name.data[1]))
      PK_PUSH(judge.unnamed, id);
  }
  judge.index = pk_name_index_build(functions, &present);
  return judge;
}

static struct pk_verdict judge_function(const struct pk_budget *budget, const struct pk_side *side,
                                        uint32_t function) {
  struct pk_figures figures = pk_side_figures(side, budget->metric, function);
  // What a sampler has not hit may still cost up to a sample.
  bool is_sampled = budget->metric == PK_METRIC_SELF || budget->metric == PK_METRIC_TOTAL;
  double weight = is_sampled ? (double)side->data->column->sample_weight : 0;
  figures.is_lower_bound |= figures.greatest == 0 && weight > budget->limit.value;
  return (struct pk_verdict){.function = function,
                             .metric = budget->metric,
                             .unit = pk_metric_unit(budget->metric, side->data),
                             .status = figures.greatest > budget->limit.value ? PK_OVER : PK_OK,
                             .value = figures.values.count > 0 ? figures.greatest : NAN,
                             .limit = budget->limit.value,
                             .baseline = NAN,
                             .p_value = NAN,
                             .is_estimate = figures.is_estimate,
                             .is_lower_bound = figures.is_lower_bound};
}

// A glob cannot match a function whose name is missing, and must not pass for that reason.
static void judge_unnamed(const struct pk_budget *budget, struct judge *judge) {
  PK_FOR_EACH (id, judge->unnamed) {
    struct pk_verdict verdict = judge_function(budget, judge->side, *id);
    const char *name = pk_function_name(judge->index.functions, *id).data;
    if (verdict.status == PK_OK || fnmatch(budget->pattern, name, 0) == 0)
      continue;
    verdict.status = PK_INCONCLUSIVE;
    verdict.is_unnamed = true;
    PK_PUSH(*judge->verdicts, verdict);
  }
}

static struct pk_error *judge_budget(const struct pk_budget *budget, struct judge *judge) {
  PK_FOR_EACH (input, *judge->side)
    PK_TRY(pk_error_within(check_unit(budget, input), "'%s'", budget->text));
  bool is_glob;
  PK_AUTO(pk_id_vector) matches = pk_name_index_find(&judge->index, budget->pattern, &is_glob);
  if (!matches.size) {
    struct pk_error *error = pk_error_new("'%s' matches nothing", budget->text);
    error->hint = "prof-report with the same options lists the names";
    return error;
  }
  PK_FOR_EACH (id, matches) {
    PK_PUSH(*judge->verdicts, judge_function(budget, judge->side, *id));
    struct pk_str label = pk_function_label(judge->index.functions, *id);
    if (isnan(PK_LAST(*judge->verdicts).value))
      return pk_error_new("'%s': the input has no %s of %.*s", budget->text,
                          budget->metric == PK_METRIC_MEAN ? "call count" : "durations",
                          PK_EXCERPT(label));
  }
  if (is_glob && budget->pattern[0] != '#')
    judge_unnamed(budget, judge);
  return NULL;
}

struct pk_error *pk_budgets_judge(const struct pk_budgets *budgets, const struct pk_side *side,
                                  struct pk_verdicts *verdicts) {
  if (!budgets->size)
    return NULL;
  PK_AUTO(judge) judge = start_judge(side, verdicts);
  PK_FOR_EACH (budget, *budgets)
    PK_TRY(judge_budget(budget, &judge));
  return NULL;
}

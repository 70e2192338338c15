#include "comparison.h"

#include "moves.h"
#include "noise.h"
#include "profkit/analysis/naming.h"
#include "profkit/support/base/sort.h"

#include <math.h>

const char *const pk_gate_metric_names[] = {"self", "total", "calls", "mean", "median",
                                            "p90",  "p99",   "max",   NULL};

// A repeated comparison shares its risk of a false alarm among about this many judgements.
static const double looks = 5;

// Runs are added while noise could hide this many times the allowed rise. If it could still hide
// the second multiple in the whole when they end, that is no pass.
static const double hidden_rise_to_go_on = 3, hidden_rise_to_doubt = 5;

// One disturbance can double a small function, so a very large rise must also be this part of the
// whole.
static const double very_large_share = 0.1;

struct pk_error *pk_comparison_start(struct pk_comparison *comparison,
                                     const struct pk_gate_options *options) {
  struct pk_amount increase, alpha;
  if (!pk_parse_amount(options->max_increase ? options->max_increase : "5%", &increase) ||
      (increase.unit != PK_PERCENT_AMOUNT && increase.value > 0))
    return pk_error_new("--max-increase: '%s' is not a percentage such as 5%%",
                        options->max_increase);
  if (!pk_parse_amount(options->floor ? options->floor : "1%", &comparison->floor))
    return pk_error_new("--floor: '%s' is not an amount such as 2ms, 1000 or 1%%", options->floor);
  if (!pk_parse_amount(options->alpha ? options->alpha : "0.01", &alpha) ||
      alpha.unit != PK_PLAIN_AMOUNT || *alpha.counted || alpha.value <= 0 || alpha.value >= 1)
    return pk_error_new("--alpha: '%s' is not between 0 and 1", options->alpha);
  comparison->max_increase = increase.value;
  comparison->alpha = alpha.value;
  comparison->metric = options->metric;
  return NULL;
}

struct judge {
  const struct pk_comparison *comparison;
  const struct pk_side *old, *new;
  const char *unit;
  double whole; // the baseline's, in the metric, or in self cost for a metric per call
  bool is_exact;
  double sample_weight;
  struct pk_verdicts verdicts;
  PK_VECTOR(struct pk_rise) rises; // by verdict
};

static void judge_cleanup(struct judge *judge) {
  pk_verdicts_cleanup(&judge->verdicts);
  free(judge->rises.data);
}

static struct pk_error *take_side(struct judge *judge, const struct pk_side *side) {
  int metric = judge->comparison->metric;
  PK_FOR_EACH (input, *side) {
    PK_TRY(pk_check_alike(input, judge->old->data));
    PK_TRY(pk_check_steps(metric, input, judge->old->data));
    PK_TRY(pk_metric_check(metric, input));
    if (!(metric == PK_METRIC_CALLS ? input->nodes.size : input->total))
      return pk_error_new("%s holds nothing to compare", input->title);
    const struct pk_value_column *column = input->column;
    judge->is_exact &= column->is_exact || metric == PK_METRIC_CALLS;
    double weight = strcmp(column->name, "samples") == 0 ? 1 : (double)column->sample_weight;
    if (metric == PK_METRIC_SELF || metric == PK_METRIC_TOTAL)
      judge->sample_weight = fmax(judge->sample_weight, weight);
  }
  return NULL;
}

static struct pk_error *check_floor(const struct judge *judge) {
  const struct pk_amount *floor = &judge->comparison->floor;
  if (floor->value <= 0 || floor->unit == PK_PERCENT_AMOUNT || pk_amount_fits(floor, judge->unit))
    return NULL;
  return pk_error_new("--floor needs to be a percentage or %s",
                      strcmp(judge->unit, "ns") == 0 ? "a time" : "a plain number");
}

// Each input is held against the first of the other side.
static struct pk_error *check_names(const struct judge *judge) {
  PK_AUTO(pk_naming) naming = {0};
  PK_FOR_EACH (input, *judge->old)
    pk_naming_add_run(&naming, input);
  PK_FOR_EACH (input, *judge->new)
    pk_naming_add_run(&naming, input);
  struct pk_amount floor = judge->comparison->floor;
  size_t first_new = judge->old->size;
  for (size_t i = 0; i < naming.runs.size; i++) {
    struct pk_naming_question question = {
        .run = i,
        .other = i < first_new ? first_new : 0,
        .metric = judge->comparison->metric,
        .floor = floor.value / (floor.unit == PK_PERCENT_AMOUNT ? 100 : judge->whole),
        .flag = i < first_new ? "--old-exe" : "--exe"};
    PK_TRY(pk_naming_check(&naming, question));
  }
  return NULL;
}

// A figure per call has no whole, and none for a new function.
static struct pk_error *check_coverage(const struct judge *judge) {
  int metric = judge->comparison->metric;
  if (!pk_metric_is_per_call(metric))
    return NULL;
  double unjudged = 0, whole = pk_side_mean(judge->new, PK_METRIC_SELF, PK_NO_ID);
  for (uint32_t id = 0; id < judge->new->data->profile->functions->size; id++)
    if (!pk_side_figures(judge->old, PK_METRIC_SELF, id).is_present)
      unjudged += pk_side_mean(judge->new, PK_METRIC_SELF, id);
  if (unjudged <= whole / 2)
    return NULL;
  struct pk_error *error = pk_error_new(
      "%.0f%% of %s is in functions that the baseline lacks, which --metric=%s cannot judge",
      100 * unjudged / whole, judge->new->data->title, pk_gate_metric_names[metric]);
  error->hint = "use --metric=self, or renew the baseline";
  return error;
}

// A percentage is of the baseline's whole. For a figure per call, all calls of the function count.
static double find_floor(const struct judge *judge, uint32_t function) {
  struct pk_amount floor = judge->comparison->floor;
  if (floor.unit != PK_PERCENT_AMOUNT)
    return floor.value;
  bool is_per_call = pk_metric_is_per_call(judge->comparison->metric);
  double calls = is_per_call ? fmax(1, pk_side_mean(judge->new, PK_METRIC_CALLS, function)) : 1;
  return judge->whole * floor.value / 100 / calls;
}

static double find_limit(const struct judge *judge, uint32_t function, double baseline) {
  return baseline +
         fmax(find_floor(judge, function), baseline * judge->comparison->max_increase / 100);
}

static void add_verdict(struct judge *judge, uint32_t function) {
  int metric = judge->comparison->metric;
  struct pk_figures before = pk_side_figures(judge->old, metric, function);
  struct pk_figures after = pk_side_figures(judge->new, metric, function);
  if (after.values.count == 0 || before.values.count == 0)
    return;
  if (judge->new->is_held_to_statistics && pk_side_mean(judge->new, PK_METRIC_SELF, function) <= 0)
    return;
  if (function != PK_NO_ID &&
      fmax(before.values.mean, after.values.mean) <= find_floor(judge, function))
    return;
  PK_PUSH(judge->rises, (struct pk_rise){before, after, judge->sample_weight});
  PK_PUSH(judge->verdicts,
          (struct pk_verdict){.function = function,
                              .metric = metric,
                              .unit = judge->unit,
                              .value = after.values.mean,
                              .limit = find_limit(judge, function, before.values.mean),
                              .baseline = before.values.mean,
                              .is_estimate = after.is_estimate,
                              .is_baseline_estimate = before.is_estimate,
                              .is_lower_bound = after.is_lower_bound});
}

static void allow_for_moves(struct judge *judge, struct pk_arc_changes *arcs) {
  PK_AUTO(pk_id_vector) risen = {0};
  PK_FOR_EACH (verdict, judge->verdicts)
    if (verdict->function != PK_NO_ID && verdict->value > verdict->limit)
      PK_PUSH(risen, verdict->function);
  if (!risen.size || pk_metric_is_per_call(judge->comparison->metric))
    return;
  pk_arc_changes_fill(arcs, judge->old, judge->new);
  PK_AUTO_FREE double *moved =
      pk_find_moves(judge->old, judge->new, arcs, judge->comparison->metric, &risen);
  for (size_t i = 0; i < judge->verdicts.size; i++) {
    struct pk_verdict *verdict = &judge->verdicts.data[i];
    if (verdict->function == PK_NO_ID || verdict->value <= verdict->limit)
      continue;
    struct pk_figures *before = &judge->rises.data[i].before;
    verdict->moved = moved[verdict->function];
    before->values.mean += verdict->moved;
    before->greatest += verdict->moved;
    verdict->limit = find_limit(judge, verdict->function, before->values.mean);
  }
}

// Counts differ between runs only where the program's work does.
static bool has_noise(const struct judge *judge, const struct pk_rise *rise) {
  bool varies = rise->before.values.squares > 0 || rise->after.values.squares > 0;
  return !judge->is_exact || (varies && rise->after.least[0] <= rise->before.greatest);
}

// With many runs, any slight difference between two builds stands out from the noise. So a repeated
// comparison must show that the rise is past the limit, and not only that there is one.
static void find_p_values(struct judge *judge) {
  PK_AUTO_VECTOR(double) p_values = {0};
  for (size_t i = 0; i < judge->verdicts.size; i++) {
    struct pk_verdict *verdict = &judge->verdicts.data[i];
    struct pk_rise *rise = &judge->rises.data[i];
    if (judge->comparison->is_repeated)
      rise->margin = verdict->limit - rise->before.values.mean;
    verdict->p_value = has_noise(judge, rise) ? pk_rise_p_value(rise) : NAN;
    if (!isnan(verdict->p_value))
      PK_PUSH(p_values, verdict->p_value);
  }
  pk_correct_p_values(p_values.data, p_values.size);
  size_t next = 0;
  PK_FOR_EACH (verdict, judge->verdicts)
    if (next < p_values.size && !isnan(verdict->p_value))
      verdict->p_value = p_values.data[next++];
}

static void judge_hidden_rise(struct pk_verdict *verdict, const struct pk_rise *rise) {
  // A limit of 0% must not make every run doubtful.
  double allowed = fmax(rise->margin, rise->before.values.mean / 20);
  double hidden = pk_rise_upper_bound(rise);
  verdict->may_hide_a_rise = hidden > allowed * hidden_rise_to_go_on;
  bool lacks_repeats = rise->after.values.count < 2;
  if (verdict->function != PK_NO_ID || (hidden <= allowed * hidden_rise_to_doubt && !lacks_repeats))
    return;
  // The bound narrows with the root of the number of runs.
  double measured = verdict->value - verdict->baseline;
  double factor = pow((hidden - measured) / (allowed * hidden_rise_to_doubt - measured), 2);
  double more = ceil((factor - 1) * rise->after.values.count);
  verdict->status = PK_INCONCLUSIVE;
  verdict->more_runs = (unsigned)fmin(fmax(more, 1), PK_RUN_LIMIT);
}

// A percentile speaks only for the calls above it. One disturbance makes any maximum.
static bool is_large_for_whole(const struct judge *judge, const struct pk_verdict *verdict,
                               const struct pk_rise *rise) {
  int metric = verdict->metric;
  if (metric == PK_METRIC_MAX && rise->after.values.count < 2)
    return false;
  double calls = 1;
  if (pk_metric_is_per_call(metric) && metric != PK_METRIC_MAX) {
    double part = metric == PK_METRIC_P99 ? 0.01 : metric == PK_METRIC_P90 ? 0.1 : 1;
    calls = fmax(1, part * pk_side_mean(judge->new, PK_METRIC_CALLS, verdict->function));
  }
  return (rise->after.least[0] - rise->before.values.mean) * calls >=
         judge->whole * very_large_share;
}

static void set_status(const struct judge *judge, struct pk_verdict *verdict,
                       const struct pk_rise *rise) {
  const struct pk_comparison *comparison = judge->comparison;
  if (verdict->value <= verdict->limit) {
    if (comparison->is_repeated && !judge->is_exact)
      judge_hidden_rise(verdict, rise);
    return;
  }
  double alpha = comparison->is_repeated ? comparison->alpha / looks : comparison->alpha;
  double alpha_of_one = alpha / (double)judge->verdicts.size;
  bool is_very_large = pk_rise_is_very_large(rise, alpha_of_one) &&
                       rise->after.least[0] > verdict->limit &&
                       is_large_for_whole(judge, verdict, rise);
  bool is_proven = !has_noise(judge, rise) || is_very_large || verdict->p_value < alpha;
  verdict->status = is_proven ? PK_OVER : PK_INCONCLUSIVE;
  if (!is_proven)
    verdict->more_runs = pk_rise_runs_needed(rise, alpha_of_one);
}

struct pk_error *pk_comparison_judge(const struct pk_comparison *comparison,
                                     const struct pk_side *old, const struct pk_side *new,
                                     struct pk_arc_changes *arcs, struct pk_verdicts *verdicts) {
  int metric = comparison->metric;
  bool is_per_call = pk_metric_is_per_call(metric);
  PK_AUTO(judge) judge = {comparison,
                          old,
                          new,
                          pk_metric_unit(metric, new->data),
                          .whole =
                              pk_side_mean(old, is_per_call ? PK_METRIC_SELF : metric, PK_NO_ID),
                          .is_exact = true};
  PK_TRY(take_side(&judge, old));
  PK_TRY(take_side(&judge, new));
  PK_TRY(check_floor(&judge));
  PK_TRY(check_names(&judge));

  if (!is_per_call)
    add_verdict(&judge, PK_NO_ID);
  const struct pk_functions *functions = new->data->profile->functions;
  PK_AUTO_FREE uint32_t *order = pk_sorted_ids(functions->size, pk_functions_compare, functions);
  for (size_t i = 0; i < functions->size; i++)
    add_verdict(&judge, order[i]);
  if (!judge.verdicts.size)
    return pk_error_new("no function above the floor is in both the baseline and the input");
  allow_for_moves(&judge, arcs);
  find_p_values(&judge);
  for (size_t i = 0; i < judge.verdicts.size; i++)
    set_status(&judge, &judge.verdicts.data[i], &judge.rises.data[i]);
  // What was left out cannot explain a rise.
  if (pk_verdicts_status(&judge.verdicts) != PK_OVER) {
    PK_TRY(pk_check_call_counts(metric, old, new));
    PK_TRY(check_coverage(&judge));
  }
  PK_APPEND(*verdicts, judge.verdicts.data, judge.verdicts.size);
  return NULL;
}

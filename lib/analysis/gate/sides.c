#include "sides.h"

#include "profkit/analysis/captions.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/escape.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

struct pk_error *pk_side_add(struct pk_side *side, const struct pk_profile *profile,
                             unsigned threads) {
  PK_PUSH(*side, (struct pk_costs){0});
  PK_TRY(pk_costs_add_up(&PK_LAST(*side), profile, PK_COSTS_RUNS, threads));
  side->run_count += PK_LAST(*side).runs.size;
  return NULL;
}

void pk_side_cleanup(struct pk_side *side) {
  PK_FOR_EACH (input, *side)
    pk_costs_cleanup(input);
  free(side->data);
}

void pk_put_side(struct pk_buffer *out, const struct pk_side *side) {
  if (side->run_count == 1) {
    pk_put_heading(out, side->data);
    return;
  }
  PK_AUTO(pk_buffer) line = {0};
  pk_put_format(&line, "%s in %s", side->data->measure.data, side->data->title);
  line.data[0] = (char)toupper((unsigned char)line.data[0]);
  for (size_t i = 1; i < side->size; i++)
    if (strcmp(side->data[i].title, side->data[i - 1].title) != 0)
      pk_put_format(&line, ", %s", side->data[i].title);
  pk_put_printable(out, pk_buffer_str(&line), "");
  pk_put(out, ": ");
  pk_put_cost(out, side->data,
              (uint64_t)fmin(round(pk_side_mean(side, PK_METRIC_SELF, PK_NO_ID)), 1.8e19));
  pk_put_format(out, " on average over %zu runs\n", side->run_count);
}

struct pk_error *pk_check_complete(const struct pk_costs *input) {
  uint64_t lost = input->profile->provenance.lost_kernels;
  if (!lost)
    return NULL;
  struct pk_error *error =
      pk_error_new("%s: calls launch %" PRIu64 " kernel%s that the trace lacks", input->title, lost,
                   pk_plural(lost));
  error->hint = "record with --kernel-trace; --clock=cpu judges the host's time alone";
  return error;
}

// Two importers may read one recorder's output. A pprof file of another writer does not say.
static bool have_one_recorder(const struct pk_provenance *a, const struct pk_provenance *b) {
  struct pk_str left = pk_buffer_str(&a->recorder), right = pk_buffer_str(&b->recorder);
  return pk_str_equal(left, PK_STR("pprof")) || pk_str_equal(right, PK_STR("pprof")) ||
         pk_str_equal(pk_str_take_until(&left, '-'), pk_str_take_until(&right, '-'));
}

static bool have_one_event(const struct pk_value_column *a, const struct pk_value_column *b) {
  if (a->clock && b->clock)
    return strcmp(a->clock, b->clock) == 0 && strcmp(a->name, b->name) == 0;
  return pk_columns_are_comparable(a, b);
}

static struct pk_error *check_ranks(const struct pk_costs *input, const struct pk_costs *other) {
  uint64_t most = input->profile->provenance.most_ranks;
  uint64_t fewest = other->profile->provenance.fewest_ranks;
  if (!fewest || most <= fewest)
    return NULL;
  struct pk_error *error =
      pk_error_new("a run in %s has %" PRIu64 " ranks with kernels, and one in %s only %" PRIu64,
                   input->title, most, other->title, fewest);
  error->hint = "each path is a run, so give the ranks of one as a folder";
  return error;
}

struct pk_error *pk_check_steps(int metric, const struct pk_costs *input,
                                const struct pk_costs *other) {
  uint64_t own = input->profile->provenance.step_count,
           others = other->profile->provenance.step_count;
  bool adds_up = metric == PK_METRIC_SELF || metric == PK_METRIC_TOTAL || metric == PK_METRIC_CALLS;
  if (!adds_up || !own || !others || own == others)
    return NULL;
  struct pk_error *error = pk_error_new("%s has %" PRIu64 " step%s, and %s has %" PRIu64,
                                        input->title, own, pk_plural(own), other->title, others);
  error->hint = "record as many on both sides, or compare the time per call with --metric=mean";
  return error;
}

bool pk_side_is_statistics(const struct pk_side *side) {
  return pk_str_equal(pk_buffer_str(&side->data->profile->provenance.recorder),
                      PK_STR("rocm-stats"));
}

static bool is_gpu_counter(const struct pk_costs *input) {
  return pk_str_equal(pk_buffer_str(&input->profile->provenance.recorder), PK_STR("rocm")) &&
         !input->is_time && strcmp(input->column->name, PK_CALLS) != 0;
}

struct pk_error *pk_check_call_counts(int metric, const struct pk_side *old,
                                      const struct pk_side *new) {
  const double nearly_all = 0.9;
  if (pk_metric_is_per_call(metric) ||
      !(pk_side_is_statistics(old) || pk_side_is_statistics(new) || is_gpu_counter(new->data)))
    return NULL;
  double shared = 0, with_fewer = 0;
  for (uint32_t id = 0; id < new->data->profile->functions->size; id++) {
    double calls = pk_side_mean(new, PK_METRIC_CALLS, id);
    double cost = calls > 0 ? pk_side_mean(old, PK_METRIC_SELF, id) : 0;
    shared += cost;
    with_fewer += calls < nearly_all * pk_side_mean(old, PK_METRIC_CALLS, id) ? cost : 0;
  }
  if (with_fewer <= nearly_all * shared)
    return NULL;
  struct pk_error *error =
      pk_error_new("nearly everything has fewer calls in %s than in %s, as if it had fewer runs, "
                   "ranks, steps or counted dispatches",
                   new->data->title, old->data->title);
  error->hint = "record as many on both sides, or compare the cost per call with --metric=mean; if "
                "the program makes fewer calls now, renew the baseline";
  return error;
}

struct pk_error *pk_check_alike(const struct pk_costs *input, const struct pk_costs *other) {
  const struct pk_provenance *own = &input->profile->provenance;
  const struct pk_provenance *others = &other->profile->provenance;
  if (!have_one_event(input->column, other->column))
    return pk_error_new("%s measures %s, and %s measures %s", input->title, input->measure.data,
                        other->title, other->measure.data);
  if (!have_one_recorder(own, others))
    return pk_error_new("%s comes from %s, and %s from %s; each recorder has costs of its own, so "
                        "record both sides with the same",
                        input->title, own->recorder.data, other->title, others->recorder.data);
  PK_TRY(check_ranks(input, other));
  return check_ranks(other, input);
}

static double whole_in_run(const struct pk_side *side, int metric, const struct pk_costs *input,
                           uint32_t run) {
  if (metric != PK_METRIC_CALLS)
    return (double)input->runs.data[run].total;
  double calls = 0;
  for (uint32_t function = 0; function < input->functions.size; function++)
    if (!side->is_held_to_statistics || input->functions.data[function].cost.self)
      calls += pk_metric_in_run(metric, input, run, function);
  return calls;
}

static void add_figure(struct pk_figures *figures, double value) {
  size_t known = (size_t)figures->values.count;
  pk_sample_add(&figures->values, value);
  figures->greatest = fmax(figures->greatest, value);
  for (size_t i = 0; i < PK_LEAST_FIGURES && i <= known; i++) {
    double displaced = i < known ? figures->least[i] : INFINITY;
    figures->least[i] = fmin(displaced, value);
    value = fmax(displaced, value);
  }
}

struct pk_figures pk_side_figures(const struct pk_side *side, int metric, uint32_t function) {
  struct pk_figures figures = {0};
  bool is_whole = function == PK_NO_ID;
  PK_FOR_EACH (input, *side) {
    struct pk_function_cost sum = pk_costs_function(input, function);
    figures.is_present |= is_whole || sum.is_present;
    figures.is_estimate |= pk_metric_is_estimate(metric, input, sum.cost);
    figures.is_lower_bound |= pk_metric_is_lower_bound(
        is_whole && metric == PK_METRIC_TOTAL ? PK_METRIC_SELF : metric, input);
    for (uint32_t run = 0; run < input->runs.size; run++) {
      double value = is_whole ? whole_in_run(side, metric, input, run)
                              : pk_metric_in_run(metric, input, run, function);
      if (isnan(value))
        continue;
      add_figure(&figures, value);
    }
  }
  return figures;
}

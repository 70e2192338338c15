#include "profkit/analysis/gate.h"

#include "budgets.h"
#include "comparison.h"
#include "explanation.h"
#include "profkit/analysis/captions.h"
#include "profkit/export/caveats.h"

// What each judgement makes anew.
struct judgement {
  struct pk_side old, new;
  struct pk_arc_changes arcs;
  struct pk_verdicts verdicts;
  struct pk_arena paths;
};

struct pk_gate {
  const struct pk_gate_options *options;
  struct pk_profiles *profiles;
  PK_VECTOR(bool) is_baseline; // by profile
  struct pk_budgets budgets;
  struct pk_comparison comparison;
  struct judgement last;
};

static void judgement_cleanup(struct judgement *judgement) {
  pk_side_cleanup(&judgement->old);
  pk_side_cleanup(&judgement->new);
  pk_arc_changes_cleanup(&judgement->arcs);
  pk_verdicts_cleanup(&judgement->verdicts);
  pk_arena_cleanup(&judgement->paths);
}

void pk_gate_close(struct pk_gate *gate) {
  if (!gate)
    return;
  judgement_cleanup(&gate->last);
  pk_budgets_cleanup(&gate->budgets);
  free(gate->is_baseline.data);
  free(gate);
}

struct pk_error *pk_gate_open(const struct pk_gate_options *options, struct pk_profiles *profiles,
                              struct pk_gate **opened) {
  struct pk_gate *gate = *opened = PK_NEW(struct pk_gate, 1);
  *gate = (struct pk_gate){options, profiles};
  PK_TRY(pk_comparison_start(&gate->comparison, options));
  PK_FOR_EACH (limit, options->limits)
    PK_TRY(pk_budgets_add(&gate->budgets, pk_str_of(*limit)));
  PK_FOR_EACH (path, options->budget_files)
    PK_TRY(pk_budgets_read(&gate->budgets, *path));
  if (!gate->budgets.size && !options->has_baseline)
    return pk_error_new("there is nothing to check; give --max, --budget or --baseline");
  bool needs_durations = pk_metric_needs_durations(options->metric);
  PK_FOR_EACH (budget, gate->budgets)
    needs_durations |= pk_metric_needs_durations(budget->metric);
  profiles->details |=
      PK_KEEP_FILES | PK_KEEP_RUNS | PK_KEEP_CALLERS | (needs_durations ? PK_KEEP_DURATIONS : 0);
  return NULL;
}

void pk_gate_take_runs(struct pk_gate *gate, bool are_baseline) {
  while (gate->is_baseline.size < gate->profiles->size)
    PK_PUSH(gate->is_baseline, are_baseline);
}

// What is over its limit stays so, since the lost work could only add to it. A few bad runs among
// good ones, as on a busy machine, do not count.
static void doubt_passes(struct judgement *last) {
  size_t bad_runs = 0;
  PK_FOR_EACH (input, last->new)
    bad_runs += input->profile->provenance.shortfalls & PK_MISSED_WORK ? input->runs.size : 0;
  bool lacks_work = bad_runs && 2 * bad_runs >= last->new.run_count;
  PK_FOR_EACH (verdict, last->verdicts)
    if (lacks_work && verdict->status == PK_OK) {
      verdict->status = PK_INCONCLUSIVE;
      verdict->lacks_work = true;
    }
}

struct pk_error *pk_gate_judge(struct pk_gate *gate, bool is_repeated) {
  gate->comparison.is_repeated = is_repeated;
  struct pk_profiles *profiles = gate->profiles;
  struct judgement *last = &gate->last;
  judgement_cleanup(last);
  *last = (struct judgement){0};
  PK_TRY(pk_profiles_finish(profiles, PK_ACROSS_BUILDS));
  for (size_t i = 0; i < profiles->size; i++) {
    struct pk_side *side = gate->is_baseline.data[i] ? &last->old : &last->new;
    PK_TRY(pk_side_add(side, &profiles->data[i], profiles->options->common->threads));
    PK_TRY(pk_check_complete(&PK_LAST(*side)));
  }
  last->new.is_held_to_statistics = last->old.size && pk_side_is_statistics(&last->old);
  PK_TRY(pk_budgets_judge(&gate->budgets, &last->new, &last->verdicts));
  if (gate->options->has_baseline)
    PK_TRY(pk_comparison_judge(&gate->comparison, &last->old, &last->new, &last->arcs,
                               &last->verdicts));
  doubt_passes(last);
  return NULL;
}

enum pk_status pk_gate_status(const struct pk_gate *gate) {
  return pk_verdicts_status(&gate->last.verdicts);
}

bool pk_gate_is_decided(const struct pk_gate *gate) {
  bool is_open = false;
  PK_FOR_EACH (verdict, gate->last.verdicts)
    is_open |= verdict->may_hide_a_rise || verdict->more_runs;
  return !is_open || pk_gate_status(gate) == PK_OVER;
}

static void explain(struct judgement *last) {
  enum { NAME_WIDTH = 40 };
  PK_AUTO(pk_explainer) explainer = {&last->old, &last->new, &last->verdicts, &last->arcs};
  PK_FOR_EACH (verdict, last->verdicts) {
    if (verdict->status == PK_OK || verdict->lacks_work)
      continue;
    PK_AUTO(pk_buffer) text = {0};
    pk_put_explanation(&text, verdict, &explainer, SIZE_MAX);
    verdict->path = pk_arena_copy(&last->paths, pk_buffer_str(&text));
    text.size = 0;
    pk_put_explanation(&text, verdict, &explainer, NAME_WIDTH);
    verdict->short_path = pk_arena_copy(&last->paths, pk_buffer_str(&text));
  }
}

// Of the runs of one program, which all say much the same, the first speaks for the rest.
static void put_caveats(struct pk_buffer *out, const struct judgement *last) {
  PK_AUTO_VECTOR(struct pk_provenance) sources = {0};
  const struct pk_side *sides[] = {&last->old, &last->new};
  for (size_t i = 0; i < PK_COUNT(sides); i++)
    PK_FOR_EACH (input, *sides[i]) {
      const struct pk_provenance *own = &input->profile->provenance;
      if (input == sides[i]->data || strcmp(input->title, input[-1].title) != 0 ||
          own->shortfalls & ~input[-1].profile->provenance.shortfalls)
        PK_PUSH(sources, *own);
    }
  pk_put_joint_caveats(out, sources.data, sources.size, false);
}

static void put_caption(struct pk_buffer *out, struct pk_gate *gate, bool has_captions) {
  const struct judgement *last = &gate->last;
  if (gate->options->has_baseline) {
    pk_put(out, "Baseline: ");
    pk_put_side(out, &last->old);
    pk_put(out, "New: ");
  }
  pk_put_side(out, &last->new);
  pk_tell_of_events(gate->profiles, has_captions);
  pk_tell_of_tracing(gate->profiles, has_captions);
  if (gate->options->has_baseline && !gate->options->has_old_executable)
    pk_tell_of_shared_executable(gate->profiles, has_captions);
  put_caveats(out, last);
}

struct pk_error *pk_gate_write(struct pk_gate *gate, int format, struct pk_output *output) {
  struct judgement *last = &gate->last;
  explain(last);
  pk_verdicts_sort(&last->verdicts);
  PK_AUTO(pk_buffer) caption = {0};
  put_caption(&caption, gate, format != PK_REPORT_CSV && format != PK_REPORT_JSON);
  return pk_results_write(&(struct pk_results){.verdicts = &last->verdicts,
                                               .functions = &gate->profiles->functions,
                                               .lists_all = gate->options->lists_all,
                                               .runs = last->new.run_count,
                                               .baseline_runs = last->old.run_count,
                                               .caption = pk_buffer_str(&caption)},
                          format, output);
}

#include "check.h"

#include "profkit/analysis/exports.h"
#include "profkit/model/metric.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/cli/console.h"
#include "profkit/support/cli/quantity.h"
#include "profkit/support/cli/standard_input.h"

// Timings are first judged after this many runs, and then each time that there are 40% more.
enum { FIRST_LOOK = 5, RUNS_OF_TIMED_BASELINE = 10 };

struct runner {
  struct check *check;
  struct pk_recording *new, *old;
  struct pk_arguments old_command;
  uint64_t start, max_time;
  struct pk_progress progress; // in rounds, or in the time that they may take

  // What is saved has all details, and no filters.
  struct pk_import_options unfiltered;
  struct pk_profiles saved;
  struct pk_output *output; // null unless a profile is saved
};

static void runner_cleanup(struct runner *runner) {
  pk_progress_cleanup(&runner->progress);
  pk_output_close(runner->output);
  pk_profiles_cleanup(&runner->saved);
  pk_recording_close(runner->new);
  pk_recording_close(runner->old);
  free((void *)runner->old_command.data);
}

// Whether another round, as long as the average one, would end in time.
static bool has_time(const struct runner *runner, unsigned rounds) {
  uint64_t spent = pk_now_ns() - runner->start;
  return spent + spent / rounds <= runner->max_time && rounds < PK_RUN_LIMIT;
}

// Without --with, the program is recorded as its baseline was.
static const char *choose_recorder(const struct check *check) {
  if (check->record.with)
    return check->record.with;
  struct pk_str origin = pk_buffer_str(
      check->profiles.size ? &check->profiles.data->provenance.recorder : &(struct pk_buffer){0});
  if (pk_str_equal(origin, PK_STR("gmon")))
    return "gprof";
  if (pk_str_equal(origin, PK_STR("xray")))
    return "xray";
  return pk_str_equal(origin, PK_STR("perf")) ? "perf" : "callgrind";
}

static struct pk_error *open_recordings(struct runner *runner) {
  struct check *check = runner->check;
  check->record.with = choose_recorder(check);
  check->record.folder = check->folder.data;
  check->record.output = -1;
  PK_TRY(pk_recording_open(&check->record, check->command, &runner->new));
  if (!check->old_program)
    return NULL;
  check->record.with = pk_recording_recorder(runner->new);
  PK_APPEND(runner->old_command, check->command.data, check->command.size);
  runner->old_command.data[0] = check->old_program;
  return pk_recording_open(&check->record, runner->old_command, &runner->old);
}

static struct pk_error *start(struct runner *runner, const char *saved_path) {
  struct check *check = runner->check;
  if (!pk_parse_duration(check->max_time ? check->max_time : "1min", &runner->max_time))
    return pk_error_new("--max-time: '%s' is not a time such as 30s or 5min", check->max_time);
  PK_TRY(open_recordings(runner));
  PK_TRY(pk_recording_check_spares(runner->new, check->common.output));
  bool is_timed = !pk_recording_is_exact(runner->new);
  check->record.repeats =
      runner->old || check->runs > 1 || (!check->runs && is_timed && check->options.has_baseline);
  if (check->record.repeats)
    PK_TRY(pk_make_input_repeatable(check->folder.data));
  runner->unfiltered.common = &check->common;
  runner->saved = (struct pk_profiles){&runner->unfiltered, pk_pprof_export.details};
  if (saved_path) {
    PK_TRY(pk_recording_check_spares(runner->new, saved_path));
    PK_TRY(pk_output_open(saved_path, PK_OUTPUT_BINARY, &runner->output));
  }
  // The program's messages still come through, so progress is shown only between its runs.
  pk_yield_screen(PK_SCREEN_PERHAPS_IN_USE);
  runner->progress = pk_progress_start("running", check->runs ? check->runs : runner->max_time);
  runner->start = pk_now_ns();
  return NULL;
}

static struct pk_error *run_side(struct runner *runner, struct pk_recording *recording) {
  struct check *check = runner->check;
  PK_TRY(pk_recording_run(recording));
  if (runner->output && recording == runner->new)
    PK_TRY(pk_recording_add_run(recording, &runner->saved, false));
  if (check->updates)
    return NULL;
  PK_TRY(pk_recording_add_run(recording, &check->profiles, true));
  pk_gate_take_runs(check->gate, recording == runner->old);
  return NULL;
}

// The sides take turns to go first, so that a drift of the machine falls on both alike.
static struct pk_error *run_round(struct runner *runner, unsigned round) {
  struct pk_recording *sides[] = {runner->old, runner->new};
  for (unsigned turn = round; turn < round + PK_COUNT(sides); turn++)
    if (sides[turn % 2])
      PK_TRY(run_side(runner, sides[turn % 2]));
  uint64_t done = runner->check->runs ? round + 1 : pk_now_ns() - runner->start;
  pk_progress_advance(&runner->progress,
                      PK_MIN(done, runner->progress.total) - runner->progress.done);
  return NULL;
}

static struct pk_error *save(struct runner *runner) {
  if (!runner->output)
    return NULL;
  PK_TRY(pk_recording_finish(runner->new, &runner->saved));
  PK_TRY(pk_export_profile(&runner->saved, &pk_pprof_export, runner->output));
  return pk_output_commit(runner->output);
}

static struct pk_error *run_until_decided(struct runner *runner) {
  struct pk_gate *gate = runner->check->gate;
  for (unsigned rounds = 1, next_look = FIRST_LOOK;; rounds++) {
    PK_TRY(run_round(runner, rounds));
    bool is_last = !has_time(runner, rounds);
    if (rounds < next_look && !is_last)
      continue;
    PK_TRY(pk_gate_judge(gate, true));
    if (is_last || pk_gate_is_decided(gate))
      return NULL;
    next_look += next_look * 2 / 5;
  }
}

static struct pk_error *check_saved_path(const struct check *check) {
  const char *path = check->saved_profile;
  if (!path)
    return NULL;
  PK_FOR_EACH (baseline, check->baselines)
    PK_TRY(pk_output_check_spares(path, *baseline));
  PK_FOR_EACH (budget, check->options.budget_files)
    PK_TRY(pk_output_check_spares(path, *budget));
  return pk_output_check_spares(path, check->old_program);
}

struct pk_error *check_program(struct check *check) {
  PK_AUTO(runner) runner = {check};
  PK_TRY(check_saved_path(check));
  PK_TRY(start(&runner, check->saved_profile));
  bool is_timed = !pk_recording_is_exact(runner.new) && check->options.metric != PK_METRIC_CALLS;
  if (is_timed && check->options.has_baseline && !check->runs) {
    PK_TRY(run_until_decided(&runner));
  } else {
    for (unsigned round = 0; round < PK_MAX(check->runs, 1); round++)
      PK_TRY(run_round(&runner, round));
    PK_TRY(pk_gate_judge(check->gate, false));
  }
  PK_TRY(pk_recording_finish(runner.new, &check->profiles));
  return save(&runner);
}

struct pk_error *update_baseline(struct check *check) {
  PK_AUTO(runner) runner = {check};
  const char *path = check->baselines.data[0];
  PK_TRY(start(&runner, path));
  unsigned wanted = pk_recording_is_exact(runner.new) ? 1 : RUNS_OF_TIMED_BASELINE, runs = 0;
  do
    PK_TRY(run_round(&runner, runs++));
  while (check->runs ? runs < check->runs : runs < wanted && has_time(&runner, runs));
  PK_TRY(save(&runner));
  pk_note("recorded %u run%s with %s into %s", runs, pk_plural(runs),
          pk_recording_recorder(runner.new), path);
  return NULL;
}

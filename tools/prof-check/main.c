#include "check.h"

#include "profkit/import/wrong_kind.h"
#include "profkit/support/cli/scratch.h"

#include <unistd.h>

enum { CANNOT_CHECK = 2 };
static const int exit_statuses[] = {[PK_OK] = 0, [PK_OVER] = 1, [PK_INCONCLUSIVE] = 3};

static void check_cleanup(struct check *check) {
  pk_gate_close(check->gate);
  pk_profiles_cleanup(&check->profiles);
  pk_buffer_cleanup(&check->folder);
  free((void *)check->options.limits.data);
  free((void *)check->options.budget_files.data);
  free((void *)check->baselines.data);
  pk_import_options_cleanup(&check->import);
  pk_common_options_cleanup(&check->common);
}

// Without --run, `--` only ends the options.
static int split_command(int argc, char **argv, struct check *check) {
  int own = pk_split_command(argc, argv, &check->command);
  for (int i = 1; i < own; i++)
    if (strcmp(argv[i], "--run") == 0 || strcmp(argv[i], "-run") == 0)
      return own;
  check->command = (struct pk_arguments){0};
  return argc;
}

static struct pk_error *check_run_options(const struct check *check) {
  const struct pk_record_options *record = &check->record;
  if (!check->runs_program) {
    if (record->with || record->call_graph || record->frequency || check->old_program ||
        check->updates || check->max_time || check->runs || check->saved_profile)
      return pk_error_new("--with, --against, --update, --runs, --max-time, --save, --call-graph "
                          "and --frequency need --run");
    return check->common.operands.size ? NULL
                                       : pk_error_new("name a profile, or - for standard input");
  }
  if (!check->command.size || check->common.operands.size)
    return pk_error_new("--run takes the program and its arguments last, after --");
  if (check->old_program && check->baselines.size)
    return pk_error_new("--against takes the place of --baseline; give one of them");
  if (check->updates && (check->baselines.size != 1 || check->saved_profile))
    return pk_error_new("--update needs one --baseline to write, and no --save");
  if (check->runs && check->max_time)
    return pk_error_new("--runs fixes the number of runs; leave out --max-time");
  return check->runs > PK_RUN_LIMIT ? pk_error_new("--runs is at most %d", PK_RUN_LIMIT) : NULL;
}

static struct pk_error *parse_options(int argc, char **argv, struct check *check) {
  struct pk_gate_options *gate = &check->options;
  const struct pk_option options[] = {
      {"max", 0, "NAME:METRIC=LIMIT",
       "a budget for self, total, calls, mean, median, p90, p99, max or share; repeatable",
       .list = &gate->limits},
      {"budget", 0, "FILE", "a file of such lines; repeatable", .list = &gate->budget_files},
      {"baseline", 0, "FILE", "earlier runs to compare with; repeat the flag for each file",
       .list = &check->baselines},
      {"max-increase", 0, "PERCENT", "over the baseline (default: 5%)",
       .text = &gate->max_increase},
      {"floor", 0, "AMOUNT", "smaller increases do not count (default: 1% of the whole)",
       .text = &gate->floor},
      {"metric", 0, "METRIC", "to compare with the baseline (default: self)",
       .choice = &gate->metric, .choices = pk_gate_metric_names},
      {"alpha", 0, "P", "with several runs, the accepted risk of a false alarm (default: 0.01)",
       .text = &gate->alpha},
      {"format", 'f', "FORMAT", "(default: by the output's extension, or table)",
       .choice = &check->format, .choices = pk_verdict_format_names},
      {"verbose", 'v', NULL, "list the rows that pass too", .on = &gate->lists_all},
      {"old-exe", 0, "FILE", "--exe for the baseline alone", .text = &check->old_executable},
      {"run", 0, NULL, "record the program that follows --, and judge that",
       .on = &check->runs_program},
      {"update", 0, NULL, "write the recording as the baseline, and judge nothing",
       .on = &check->updates},
      {"against", 0, "FILE", "an older build of the program, to run in turns as the baseline",
       .text = &check->old_program},
      PK_RECORD_OPTIONS(check->record, "that of the baseline, or callgrind"),
      {"runs", 0, "N", "on each side (default: 1, or for timings until all is decided)",
       .number = &check->runs},
      {"max-time", 0, "TIME", "add no runs beyond this (default: 1min)", .text = &check->max_time},
      {"save", 0, "PATH", "also save the program's profile, as prof-record does",
       .text = &check->saved_profile},
  };
  const struct pk_command command = {
      .usage = "[options] INPUT... | --run [options] -- PROGRAM ARG...",
      .summary =
          "Fails when a function or kernel is over its budget, or slower than a baseline. The\n"
          "exit status is 0 for ok, 1 for over, 2 on an error and 3 if it is inconclusive.",
      .examples = "  prof-check --run --update --baseline=app.pprof -- ./app input.txt\n"
                  "  prof-check --run --baseline=app.pprof -- ./app input.txt\n"
                  "  prof-check --run --with=perf --against=old/app -- new/app input.txt\n"
                  "  prof-check --exe=./app --max 'parse*:total=20ms' xray-log.app.Ab12Cd\n"
                  "  prof-check --budget=budget.txt -f junit -o checks.xml results/\n",
      PK_OPTIONS(options),
      .shared_options = pk_import_flags(&check->import),
  };
  PK_TRY(pk_options_parse(&command, split_command(argc, argv, check), argv, &check->common));
  PK_TRY(check_run_options(check));
  gate->has_baseline = check->baselines.size || check->old_program;
  gate->has_old_executable = check->old_executable;
  if (!gate->has_baseline && (gate->max_increase || gate->floor || gate->alpha ||
                              gate->metric >= 0 || check->old_executable))
    return pk_error_new(
        "--max-increase, --floor, --alpha, --metric and --old-exe need a --baseline");
  gate->metric = PK_MAX(gate->metric, 0);
  if (check->format < 0 && pk_output_name_says(&check->common, "xml"))
    check->format = PK_VERDICT_JUNIT;
  check->format = pk_choose_format(&check->common, check->format, pk_verdict_format_names);
  return NULL;
}

static bool differ_only_in_digits(const char *a, const char *b) {
  static const char digits[] = "0123456789";
  for (;; a++, b++) {
    a += strspn(a, digits);
    b += strspn(b, digits);
    if (*a != *b || !*a)
      return *a == *b;
  }
}

// The shell makes `--baseline old*.prof new*.prof` one old run and many new ones, whose average the
// other old ones then lower.
static struct pk_error *check_sides(int argc, char **argv, const struct check *check) {
  struct pk_arguments inputs = check->common.operands;
  for (int i = 1; inputs.size && i + 2 < argc; i++)
    if (pk_str_ends_with(pk_str_of(argv[i]), "-baseline") &&
        differ_only_in_digits(argv[i + 1], argv[i + 2]) &&
        !differ_only_in_digits(argv[i + 1], PK_LAST(inputs)))
      return pk_error_new("only %s is a baseline, and %s would count as a new run; repeat the flag "
                          "for each old run, as in --baseline=%s --baseline=%s",
                          argv[i + 1], argv[i + 2], argv[i + 1], argv[i + 2]);
  return NULL;
}

static bool has_baseline_file(const struct check *check) {
  return access(check->baselines.data[0], F_OK) == 0;
}

static struct pk_error *read_baselines(struct check *check) {
  if (check->runs_program && check->baselines.size == 1 &&
      strcmp(check->baselines.data[0], "-") != 0 && !has_baseline_file(check))
    return pk_error_new("%s: No such file or directory; --update records the first baseline, as "
                        "does CMake's target profkit-update-baselines",
                        check->baselines.data[0]);
  PK_TRY(pk_profiles_read_each(&check->profiles, check->baselines, check->old_executable));
  pk_gate_take_runs(check->gate, true);
  return NULL;
}

static struct pk_error *check_files(struct check *check) {
  PK_TRY(pk_profiles_read_each(&check->profiles, check->common.operands, NULL));
  pk_gate_take_runs(check->gate, false);
  return pk_gate_judge(check->gate, false);
}

static struct pk_error *run(int argc, char **argv, enum pk_status *status) {
  PK_AUTO(check) check = {.import.common = &check.common,
                          .options.metric = -1,
                          .format = -1,
                          .profiles.options = &check.import};
  PK_TRY(parse_options(argc, argv, &check));
  if (check.runs_program)
    PK_TRY(pk_make_scratch_folder(&check.folder));
  PK_TRY(pk_gate_open(&check.options, &check.profiles, &check.gate));
  // The baseline that is replaced tells how to record.
  if (check.updates && !check.record.with && has_baseline_file(&check))
    PK_TRY(read_baselines(&check));
  if (check.updates)
    return update_baseline(&check);
  PK_AUTO(pk_output) *output = NULL;
  PK_TRY(pk_open_output(&check.common, PK_OUTPUT_TEXT, &output));
  PK_TRY(read_baselines(&check));
  PK_TRY(check.runs_program ? check_program(&check) : check_files(&check));
  *status = pk_gate_status(check.gate);
  if (*status == PK_OK)
    PK_TRY(check_sides(argc, argv, &check));
  PK_TRY(pk_gate_write(check.gate, check.format, output));
  return pk_output_commit(output);
}

int main(int argc, char **argv) {
  pk_failure_status = CANNOT_CHECK;
  enum pk_status status = PK_OK;
  int failure = pk_tool_exit_status(run(argc, argv, &status));
  return failure ? failure : exit_statuses[status];
}

#include "profkit/analysis/captions.h"
#include "profkit/analysis/check.h"
#include "profkit/analysis/naming.h"
#include "profkit/export/caveats.h"
#include "profkit/import/wrong_kind.h"
#include "profkit/support/base/diagnostics.h"

enum { OVER_BUDGET = 1, CANNOT_CHECK = 2 };

struct check {
  struct pk_common_options common;
  struct pk_import_options import;
  struct pk_arguments limits, budget_files, baselines;
  const char *old_executable;
  struct pk_comparison_texts texts;
  int format;
  struct pk_profiles runs; // those of the baseline first
  struct pk_budgets budgets;
  struct pk_comparison comparison;
  struct pk_naming naming;
  struct pk_buffer caption;
};

static void check_cleanup(struct check *check) {
  pk_common_options_cleanup(&check->common);
  pk_import_options_cleanup(&check->import);
  free((void *)check->limits.data);
  free((void *)check->budget_files.data);
  free((void *)check->baselines.data);
  pk_profiles_cleanup(&check->runs);
  pk_budgets_cleanup(&check->budgets);
  pk_comparison_cleanup(&check->comparison);
  pk_naming_cleanup(&check->naming);
  pk_buffer_cleanup(&check->caption);
}

static struct pk_error *parse_options(int argc, char **argv, struct check *check) {
  const struct pk_option options[] = {
      {"max", 0, "NAME:METRIC=LIMIT",
       "a budget for self, total, calls, mean, p99 or share; repeatable", .list = &check->limits},
      {"budget", 0, "FILE", "a file of such lines; repeatable", .list = &check->budget_files},
      {"baseline", 0, "FILE", "an earlier run to compare with; repeatable",
       .list = &check->baselines},
      {"max-increase", 0, "PERCENT", "over the baseline (default: 5%)",
       .text = &check->texts.max_increase},
      {"floor", 0, "AMOUNT", "smaller increases do not count (default: 1% of the whole)",
       .text = &check->texts.floor},
      {"metric", 0, "METRIC", "to compare with the baseline (default: self)",
       .choice = &check->comparison.metric, .choices = pk_metric_names},
      {"alpha", 0, "P", "with several runs, the accepted risk of a false alarm (default: 0.01)",
       .text = &check->texts.alpha},
      {"format", 'f', "FORMAT", "(default: by the output's extension, or table)",
       .choice = &check->format, .choices = pk_verdict_format_names},
      {"old-exe", 0, "FILE", "--exe for the baseline alone", .text = &check->old_executable},
  };
  const struct pk_command command = {
      .usage = "[options] INPUT...",
      .summary =
          "Fails when a function or kernel is over its budget, or slower than a baseline. Each\n"
          "INPUT is one run. The exit status is 0 within budget, 1 over it and 2 on an error.",
      .examples =
          "  prof-check --exe=./app --max 'parse*:total=20ms' xray-log.app.Ab12Cd\n"
          "  prof-check --baseline old1/ --baseline old2/ --baseline old3/ new1/ new2/ new3/\n"
          "  prof-check --budget=budget.txt -f junit -o checks.xml results/\n",
      PK_OPTIONS(options),
      .shared_options = pk_import_flags(&check->import),
      .operands = {1, SIZE_MAX, "name a profile, or - for standard input"},
  };
  PK_TRY(pk_options_parse(&command, argc, argv, &check->common));
  struct pk_comparison_texts texts = check->texts;
  if (!check->baselines.size && (texts.max_increase || texts.floor || texts.alpha ||
                                 check->comparison.metric >= 0 || check->old_executable))
    return pk_error_new(
        "--max-increase, --floor, --alpha, --metric and --old-exe need a --baseline");
  check->comparison.metric = PK_MAX(check->comparison.metric, PK_METRIC_SELF);
  if (check->format < 0 && pk_output_name_says(&check->common, "xml"))
    check->format = PK_VERDICT_JUNIT;
  check->format = pk_choose_format(&check->common, check->format, pk_verdict_format_names);
  return pk_comparison_start(&check->comparison, texts);
}

static struct pk_error *read_budgets(struct check *check) {
  PK_FOR_EACH (limit, check->limits)
    PK_TRY(pk_budgets_add(&check->budgets, pk_str_of(*limit)));
  PK_FOR_EACH (path, check->budget_files)
    PK_TRY(pk_budgets_read(&check->budgets, *path));
  PK_FOR_EACH (budget, check->budgets)
    check->runs.details |= budget->metric == PK_METRIC_P99 ? PK_KEEP_DURATIONS : 0;
  return check->budgets.size || check->baselines.size
             ? NULL
             : pk_error_new("there is nothing to check; give --max, --budget or --baseline");
}

static struct pk_error *measure_run(struct check *check, size_t index) {
  bool is_baseline = index < check->baselines.size;
  PK_AUTO(pk_costs) run = {0};
  PK_TRY(pk_costs_add_up(&run, &check->runs.data[index], 0, check->common.threads));
  pk_put(&check->caption, is_baseline ? "Baseline: " : "");
  pk_put_heading(&check->caption, &run);
  if (!is_baseline)
    PK_TRY(pk_budgets_measure(&check->budgets, &run));
  if (!check->baselines.size)
    return NULL;
  pk_naming_add_run(&check->naming, &run);
  return pk_comparison_add(&check->comparison, &run, is_baseline);
}

static struct pk_error *check_names(const struct check *check) {
  struct pk_amount floor = check->comparison.floor;
  for (size_t run = 0; run < check->naming.runs.size; run++) {
    double whole = (double)check->comparison.runs.data[run].whole.value;
    struct pk_naming_question question = {
        .run = run,
        .metric = check->comparison.metric,
        .floor = floor.value / (floor.unit == PK_PERCENT_AMOUNT ? 100 : whole),
        .flag = run < check->baselines.size ? "--old-exe" : "--exe"};
    for (; question.other < check->naming.runs.size; question.other++)
      if ((run < check->baselines.size) != (question.other < check->baselines.size))
        PK_TRY(pk_naming_check(&check->naming, question));
  }
  return NULL;
}

static bool has_captions(const struct check *check) {
  return check->format != PK_REPORT_CSV && check->format != PK_REPORT_JSON;
}

static void add_caveats(struct check *check) {
  pk_tell_of_events(&check->runs, has_captions(check));
  if (check->baselines.size)
    pk_tell_of_clocks(&check->runs, has_captions(check));
  if (check->baselines.size && !check->old_executable)
    pk_tell_of_shared_executable(&check->runs, has_captions(check));
  PK_AUTO_VECTOR(struct pk_provenance) sources = {0};
  PK_FOR_EACH (run, check->runs)
    PK_PUSH(sources, run->provenance);
  pk_put_joint_caveats(&check->caption, sources.data, sources.size, false);
}

static struct pk_error *run(int argc, char **argv, bool *is_over) {
  PK_AUTO(check) check = {.import.common = &check.common,
                          .format = -1,
                          .comparison.metric = -1,
                          .runs.options = &check.import};
  PK_AUTO(pk_output) *output = NULL;
  PK_AUTO(pk_verdicts) verdicts = {0};
  PK_TRY(parse_options(argc, argv, &check));
  PK_TRY(read_budgets(&check));
  check.runs.details |= PK_KEEP_FILES;
  PK_TRY(pk_open_output(&check.common, PK_OUTPUT_TEXT, &output));
  PK_TRY(pk_profiles_read_each(&check.runs, check.baselines, check.old_executable));
  PK_TRY(pk_profiles_read_each(&check.runs, check.common.operands, NULL));
  PK_TRY(pk_profiles_finish(&check.runs, PK_ACROSS_BUILDS));
  for (size_t i = 0; i < check.runs.size; i++)
    PK_TRY(measure_run(&check, i));
  PK_TRY(check_names(&check));
  PK_TRY(pk_budgets_judge(&check.budgets, &check.runs.functions, &verdicts));
  if (check.baselines.size)
    PK_TRY(pk_comparison_judge(&check.comparison, &check.runs.functions, &verdicts));
  *is_over = pk_verdicts_count_over(&verdicts);
  add_caveats(&check);
  PK_TRY(pk_verdicts_write(&verdicts, &check.runs.functions, pk_buffer_str(&check.caption),
                           check.format, output));
  return pk_output_commit(output);
}

int main(int argc, char **argv) {
  pk_failure_status = CANNOT_CHECK;
  bool is_over = false;
  int status = pk_tool_exit_status(run(argc, argv, &is_over));
  return status ? status : is_over ? OVER_BUDGET : 0;
}

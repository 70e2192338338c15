#include "profkit/rocm/report/catalog.h"

#define BY(grouping) (1U << PK_ROC_BY_##grouping)

const char *const pk_roc_grouping_names[] = {"dispatch", "kernel", "process", "instruction",
                                             "line",     "stall",  NULL};

static const struct pk_roc_report_entry reports[] = {
    {"summary", pk_roc_report_summary, 5},
    {"stats", pk_roc_report_stats},
    {"busy", pk_roc_report_busy},
    {"gaps", pk_roc_report_gaps, 10},
    {"launches", pk_roc_report_launches},
    {"ranges", pk_roc_report_ranges},
    {"counters", pk_roc_report_counters, 0, BY(DISPATCH) | BY(KERNEL), PK_ROC_BY_DISPATCH},
    {"samples", pk_roc_report_samples, 0, BY(INSTRUCTION) | BY(LINE) | BY(STALL),
     PK_ROC_BY_INSTRUCTION},
    {"memory", pk_roc_report_memory},
    {"ranks", pk_roc_report_ranks, 0, BY(PROCESS) | BY(KERNEL), PK_ROC_BY_PROCESS},
    {"export", pk_roc_report_export},
};

static const struct pk_roc_report_entry sampled_code = {
    "samples --code-object", pk_roc_report_sampled_code, 0, BY(INSTRUCTION) | BY(LINE) | BY(KERNEL),
    PK_ROC_BY_INSTRUCTION};

const struct pk_roc_report_entry *pk_roc_find_report(const char *name) {
  for (size_t i = 0; i < PK_COUNT(reports); i++)
    if (strcmp(name, reports[i].name) == 0)
      return &reports[i];
  return NULL;
}

static struct pk_error *refuse_grouping(const struct pk_roc_report_entry *report, int grouping) {
  struct pk_error *error =
      pk_error_new("%s has no --by=%s; %s", report->name, pk_roc_grouping_names[grouping],
                   report->groupings ? "it has" : "leave it out");
  for (unsigned other = 0; pk_roc_grouping_names[other]; other++)
    if (report->groupings >> other & 1)
      pk_put_format(&error->message, " --by=%s", pk_roc_grouping_names[other]);
  return error;
}

static struct pk_error *check_options(const struct pk_roc_report_entry *report,
                                      const struct pk_roc_report_options *options) {
  if (options->load_base && !options->code_object)
    return pk_error_new("--load-base needs --code-object");
  if (options->code_object && report != &sampled_code)
    return pk_error_new("--code-object is for samples");
  if (options->averages_counters && report->write != pk_roc_report_counters)
    return pk_error_new("--mean is for counters");
  if (options->grouping >= 0 && !(report->groupings >> options->grouping & 1))
    return refuse_grouping(report, options->grouping);
  if (report->write != pk_roc_report_stats &&
      (options->kind != PK_ROC_EACH_KIND || options->adds_percentiles))
    return pk_error_new("--kind and --percentiles are for stats");
  return NULL;
}

struct pk_error *pk_roc_fit_options(const struct pk_roc_report_entry **report,
                                    struct pk_roc_report_options *options) {
  if (options->code_object && (*report)->write == pk_roc_report_samples)
    *report = &sampled_code;
  PK_TRY(check_options(*report, options));
  if (options->grouping < 0)
    options->grouping = options->averages_counters ? PK_ROC_BY_KERNEL : (*report)->grouping;
  size_t top = options->top == SIZE_MAX ? (*report)->top : options->top;
  options->top = top ? top : SIZE_MAX;
  return NULL;
}

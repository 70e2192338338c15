#include "profkit/rocm/report/catalog.h"

#define BY(grouping) (1U << PK_ROC_BY_##grouping)

const char *const pk_roc_grouping_names[] = {
    "dispatch", "kernel", "process", "instruction", "line", "stall", "grid", "operator", NULL};

static const struct pk_roc_report_entry reports[] = {
    {"summary", pk_roc_report_summary, 5},
    {"stats", pk_roc_report_stats},
    {"steps", pk_roc_report_steps},
    {"categories", pk_roc_report_categories},
    {"shapes", pk_roc_report_shapes, 0, BY(GRID) | BY(OPERATOR), PK_ROC_BY_GRID},
    {"busy", pk_roc_report_busy},
    {"idle", pk_roc_report_idle},
    {"gaps", pk_roc_report_gaps, 10},
    {"launches", pk_roc_report_launches},
    {"ranges", pk_roc_report_ranges},
    {"counters", pk_roc_report_counters, 0, BY(DISPATCH) | BY(KERNEL), PK_ROC_BY_DISPATCH},
    {"metrics", pk_roc_report_metrics},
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

static struct pk_error *fit_counter_options(const struct pk_roc_report_entry *report,
                                            struct pk_roc_report_options *options) {
  if (options->adds_counters && report->write != pk_roc_report_counters)
    return pk_error_new("--sum is for counters");
  if (options->counter_pattern && report->write != pk_roc_report_counters)
    return pk_error_new("--counter is for counters");
  if (options->adds_counters && options->averages_counters)
    return pk_error_new(
        "give either --mean or --sum; without both, each counter gets what suits it");
  if (options->grouping == PK_ROC_BY_DISPATCH &&
      (options->adds_counters || options->averages_counters))
    return pk_error_new("--mean and --sum combine a kernel's dispatches; leave out --by=dispatch");
  if (options->adds_counters && options->grouping < 0)
    options->grouping = PK_ROC_BY_KERNEL;
  return NULL;
}

static bool uses_kernel_names(const struct pk_roc_report_entry *report,
                              const struct pk_roc_report_options *options,
                              const struct pk_roc_options *trace) {
  pk_roc_report *write = report->write;
  if (write == pk_roc_report_stats)
    return options->kind == PK_ROC_KERNEL || options->kind == PK_ROC_EACH_KIND ||
           (options->kind == PK_ROC_DOMAINS && trace->name_pattern);
  if (write == pk_roc_report_busy || write == pk_roc_report_steps || write == pk_roc_report_idle ||
      write == pk_roc_report_categories ||
      (write == pk_roc_report_ranks && options->grouping == PK_ROC_BY_PROCESS))
    return trace->name_pattern;
  return write != pk_roc_report_ranges && write != pk_roc_report_memory &&
         write != pk_roc_report_samples && write != pk_roc_report_sampled_code;
}

static struct pk_error *check_trace_options(const struct pk_roc_report_entry *report,
                                            const struct pk_roc_report_options *options,
                                            const struct pk_roc_options *trace) {
  pk_roc_report *write = report->write;
  if (trace->keeps_to_own_thread && !trace->range && write != pk_roc_report_ranges)
    return pk_error_new("--own-thread is for ranges and --range");
  if (trace->step_pattern && !trace->skipped_steps && write != pk_roc_report_steps &&
      write != pk_roc_report_summary)
    return pk_error_new("--step is for steps, summary and --skip-steps");
  if (trace->categories.size && write != pk_roc_report_summary &&
      write != pk_roc_report_categories && write != pk_roc_report_busy &&
      write != pk_roc_report_ranks)
    return pk_error_new("--category is for summary, categories, busy and ranks");
  if (trace->truncates_kernels && !uses_kernel_names(report, options, trace))
    return pk_error_new("--truncate-kernels: this report names no kernels; leave it out");
  return NULL;
}

// Export has no table, so it writes CSV unless another format is asked for.
static struct pk_error *choose_format(const struct pk_roc_report_entry *report,
                                      const struct pk_common_options *common, int *format) {
  bool is_given = *format >= 0;
  *format = pk_choose_format(common, *format, pk_report_format_names);
  if (report->write == pk_roc_report_export && *format != PK_REPORT_CSV &&
      (is_given || *format != PK_REPORT_TABLE))
    return pk_error_new("export writes only CSV; give --format=csv, or an output named *.csv");
  return NULL;
}

bool pk_roc_reads_only_counters(const struct pk_roc_report_entry *report,
                                const struct pk_roc_options *trace) {
  return (report->write == pk_roc_report_counters || report->write == pk_roc_report_metrics) &&
         !trace->range && !trace->skipped_steps && !trace->from && !trace->to;
}

struct pk_error *pk_roc_check_input(const struct pk_roc_trace *trace,
                                    const struct pk_roc_options *options) {
  const unsigned kernels = PK_ROC_ONLY(PK_ROC_KERNEL) | PK_ROC_ONLY(PK_ROC_COUNTER);
  if (options->truncates_kernels && !(pk_roc_kinds_offered(trace) & kernels))
    return pk_error_new("--truncate-kernels: the input has no kernels; leave it out");
  return NULL;
}

struct pk_error *pk_roc_fit_options(const struct pk_roc_report_entry **report,
                                    struct pk_roc_report_options *options,
                                    const struct pk_roc_options *trace,
                                    const struct pk_common_options *common) {
  PK_TRY(choose_format(*report, common, &options->format));
  PK_TRY(fit_counter_options(*report, options));
  if (options->code_object && (*report)->write == pk_roc_report_samples)
    *report = &sampled_code;
  PK_TRY(check_options(*report, options));
  if (options->grouping < 0)
    options->grouping = options->averages_counters ? PK_ROC_BY_KERNEL : (*report)->grouping;
  options->is_top_given = options->top != SIZE_MAX;
  size_t top = options->is_top_given ? options->top : (*report)->top;
  options->top = top ? top : SIZE_MAX;
  return check_trace_options(*report, options, trace);
}

#include "profkit/import/wrong_kind.h"
#include "profkit/rocm/plugin_host/replay.h"
#include "profkit/rocm/report/catalog.h"

#include <unistd.h>

static const struct pk_roc_report_entry replay = {"replay"};

static const char summary[] =
    "Reports on the output of rocprofv3, rocprofv2, rocprof, rocprof-compute, rocmProfileData\n"
    "and PyTorch's profiler. A PATH is a CSV or JSON file, a database or a folder of them.\n"
    "The reports are:\n"
    "  summary     one screen of everything (the default)\n"
    "  stats       calls and durations per name\n"
    "  steps       each iteration's time and kernels, the median and the outliers\n"
    "  categories  kernel time by sort of work: gemm, attention, communication...\n"
    "  shapes      kernels with their registers, --by=grid or operator\n"
    "  busy        how busy each device was, and how well communication overlaps\n"
    "  idle        each device's idle time by cause\n"
    "  gaps        the longest idle periods, and what the host was doing\n"
    "  launches    the time from an API call to its kernel's start\n"
    "  ranges      GPU time per roctx range\n"
    "  counters    a column per counter, --by=dispatch or kernel\n"
    "  metrics     L2 hits, bandwidths, VALU use and occupancy, from counters\n"
    "  samples     PC samples, --by=instruction, line or stall\n"
    "  memory      peak and unfreed allocations per device\n"
    "  ranks       totals, imbalance and the straggler, --by=process or kernel\n"
    "  export      all events as one CSV file\n"
    "  replay      feed the events to a rocprofv2 --plugin, whose OUTPUT_PATH is -o";

static const char *const record_sizes[] = {"168", "176", NULL};

struct settings {
  struct pk_common_options common;
  struct pk_roc_options trace;
  struct pk_roc_report_options report;
  uint64_t top;
  struct pk_host_options host;
  int record_size;
};

static void settings_cleanup(struct settings *settings) {
  pk_common_options_cleanup(&settings->common);
  free((void *)settings->trace.devices.data);
  free((void *)settings->trace.categories.data);
}

static struct pk_error *parse_options(int argc, char **argv, struct settings *settings) {
  struct pk_roc_options *trace = &settings->trace;
  struct pk_roc_report_options *report = &settings->report;
  const char *kinds[PK_ROC_EACH_KIND + 1] = {[PK_ROC_DOMAINS] = "domain"};
  for (size_t kind = 0; kind < PK_ROC_DOMAINS; kind++)
    kinds[kind] = pk_roc_kinds[kind].name;
  const struct pk_option options[] = {
      {"format", 'f', "FORMAT", "(default: by the output's extension, or table)",
       .choice = &report->format, .choices = pk_report_format_names},
      {"kind", 0, "KIND", "for stats", .choice = &report->kind, .choices = kinds},
      {"percentiles", 0, NULL, "add the median, p90 and p99 to stats",
       .on = &report->adds_percentiles},
      {"by", 0, "GROUP", "for a row to stand for", .choice = &report->grouping,
       .choices = pk_roc_grouping_names},
      {"counter", 0, "REGEX", "keep the counters whose name matches",
       .text = &report->counter_pattern},
      {"mean", 0, NULL, "average all counters by kernel, not only percentages and rates",
       .on = &report->averages_counters},
      {"sum", 0, NULL, "add all counters up by kernel, not only counts",
       .on = &report->adds_counters},
      {"truncate-kernels", 0, NULL, "group kernels by their bare names",
       .on = &trace->truncates_kernels},
      {"name", 0, "REGEX", "keep events whose name matches", .text = &trace->name_pattern},
      {"range", 0, "NAME", "keep what was called or launched in this roctx range",
       .text = &trace->range},
      {"own-thread", 0, NULL, "give a range no launches of helper threads",
       .on = &trace->keeps_to_own_thread},
      {"step", 0, "REGEX", "the ranges that are steps (default: ProfilerStep#N)",
       .text = &trace->step_pattern},
      {"skip-steps", 0, "N", "drop the warm-up: all that is launched until step N ends",
       .text = &trace->skipped_steps},
      {"category", 0, "NAME=REGEX", "put kernels that match in this category; repeatable",
       .list = &trace->categories},
      {"device", 0, "DEVICES", "keep work on these, such as 2,3 or 'GPU 0'",
       .list = &trace->devices},
      {"from", 0, "TIME", "keep what runs after this: 1.5s from the start, or a timestamp",
       .text = &trace->from},
      {"to", 0, "TIME", "keep what runs before this", .text = &trace->to},
      {"top", 0, "N", "print at most N rows; 0 for all", .count = &settings->top},
      {"code-object", 0, "FILE", "decode rocprofv2's sampled addresses with it",
       .text = &report->code_object},
      {"load-base", 0, "ADDRESS", "where that was loaded (default: 0)",
       .address = &report->load_base},
      {"plugin", 0, "FILE.so", "for replay", .text = &settings->host.plugin},
      {"record-size", 0, "BYTES", "of replay's kernel records (default: 176)",
       .choice = &settings->record_size, .choices = record_sizes},
      {"host-threads", 0, "N", "threads that call the plugin at once (default: 1)",
       .number = &settings->host.threads},
  };
  const struct pk_command command = {
      .usage = "[REPORT] [options] PATH...",
      .summary = summary,
      .examples = "  roc-csv results/\n"
                  "  roc-csv stats --kind=kernel --percentiles 1234_results.db\n"
                  "  roc-csv gaps --range=step --device=2 results/\n"
                  "  roc-csv export results/ -o events.csv\n",
      PK_OPTIONS(options),
  };
  return pk_options_parse(&command, argc, argv, &settings->common);
}

// Takes the report's name off the paths.
static struct pk_error *choose_report(struct pk_arguments *paths,
                                      const struct pk_roc_report_entry **report) {
  const char *first = paths->size ? paths->data[0] : "";
  *report = strcmp(first, replay.name) == 0 ? &replay : pk_roc_find_report(first);
  if (*report) {
    *paths = (struct pk_arguments){paths->data + 1, paths->size - 1};
    return NULL;
  }
  *report = pk_roc_find_report("summary");
  if (paths->size > 1 && !strpbrk(first, "./-") && access(first, F_OK) != 0)
    return pk_error_new("'%s' is neither a report nor a file; --help lists the reports", first);
  return NULL;
}

static struct pk_error *fit_plugin_options(bool is_replay, struct settings *settings) {
  struct pk_host_options *host = &settings->host;
  if (is_replay && !host->plugin)
    return pk_error_new("replay needs --plugin=FILE.so");
  if (!is_replay && (host->plugin || host->threads || settings->record_size >= 0))
    return pk_error_new("--plugin, --record-size and --host-threads are for replay");
  if (is_replay && (settings->top != UINT64_MAX || settings->report.format >= 0))
    return pk_error_new("replay writes no report; leave out --top and --format");
  host->has_old_records = settings->record_size == 0;
  host->folder = strcmp(settings->common.output, "-") != 0 ? settings->common.output : NULL;
  return NULL;
}

static struct pk_error *run(int argc, char **argv) {
  PK_AUTO(settings) settings = {.report = {.kind = PK_ROC_EACH_KIND, .grouping = -1, .format = -1},
                                .top = UINT64_MAX,
                                .record_size = -1};
  PK_TRY(parse_options(argc, argv, &settings));
  settings.report.top = settings.top;
  settings.trace.threads = settings.common.threads;
  settings.trace.recover = settings.common.recover;
  settings.trace.output = settings.common.output;
  struct pk_arguments paths = settings.common.operands;
  const struct pk_roc_report_entry *report;
  PK_TRY(choose_report(&paths, &report));
  PK_TRY(fit_plugin_options(report == &replay, &settings));
  PK_TRY(pk_roc_fit_options(&report, &settings.report, &settings.trace, &settings.common));
  if (!paths.size)
    return pk_error_new("name a trace or a folder of them, or - for standard input");

  PK_AUTO(pk_roc_trace) *trace = NULL;
  PK_AUTO(pk_output) *output = NULL;
  settings.trace.reads_only_counters = pk_roc_reads_only_counters(report, &settings.trace);
  PK_TRY(pk_roc_open(paths.data, paths.size, &settings.trace, &trace));
  PK_TRY(pk_roc_check_input(trace, &settings.trace));
  if (report == &replay) {
    PK_TRY(pk_replay_to_plugin(trace, &settings.host));
    return pk_roc_check_filters(trace);
  }
  PK_TRY(pk_open_output(&settings.common, PK_OUTPUT_TEXT, &output));
  PK_TRY(report->write(trace, &settings.report, output));
  PK_TRY(pk_roc_check_filters(trace));
  return pk_output_commit(output);
}

int main(int argc, char **argv) { return pk_tool_exit_status(run(argc, argv)); }

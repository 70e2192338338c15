#include "profkit/import/wrong_kind.h"
#include "profkit/support/table/table.h"
#include "profkit/xray/report/reports.h"

static struct pk_error *check_layout(const struct pk_xray_stack_layout *layout) {
  if (layout->per_thread && layout->aggregate_threads)
    return pk_error_verbatim("Can't specify options for per thread reporting and reporting that "
                             "aggregates threads.");
  if (layout->is_flame && layout->format >= 0)
    return pk_error_new("give --format or --stack-format=flame, not both");
  if (layout->all_stacks && !layout->is_flame && layout->format == PK_REPORT_TABLE)
    return pk_error_verbatim(
        "You must specify a non-human format when reporting with -all-stacks.");
  if (!layout->all_stacks && layout->is_flame)
    return pk_error_verbatim("Can't specify a non-human format without -all-stacks.");
  return NULL;
}

static struct pk_error *run(int argc, char **argv) {
  static const char *const formats[] = {"human", "flame", NULL};
  static const char *const values[] = {"time", "count", NULL};
  PK_AUTO(pk_xray_names) names = {0};
  struct pk_xray_report_options report = {&names};
  struct pk_xray_stack_layout layout = {.format = -1};
  const struct pk_option options[] = {
      PK_XRAY_MAP_OPTIONS(names),
      PK_XRAY_KEEP_GOING_OPTION(report),
      {"per-thread-stacks", 0, NULL, "report on each thread apart", .on = &layout.per_thread},
      {"aggregate-threads", 0, NULL, "add up equal stacks of all threads",
       .on = &layout.aggregate_threads},
      {"all-stacks", 0, NULL, "list every stack, as flame lines or in another --format",
       .on = &layout.all_stacks, .alias = "all"},
      {"format", 'f', "FORMAT", "(default: by the output's extension, or table)",
       .choice = &layout.format, .choices = pk_report_format_names},
      {"stack-format", 0, "FORMAT", "(default: human)", .choice = &layout.is_flame,
       .choices = formats},
      {"aggregation-type", 0, "VALUE", "in flame lines (default: time)",
       .choice = &layout.counts_calls, .choices = values},
  };
  const struct pk_command command = {
      .usage = "[options] LOG...",
      .summary =
          "Prints the call stacks that took the most ticks, or all of them for a flame graph.",
      .examples = "  xray-stack -m ./app --aggregate-threads xray-log.app.*\n"
                  "  xray-stack -m ./app --all-stacks --stack-format=flame LOG | flamegraph.pl\n",
      PK_OPTIONS(options),
      .operands = {1, SIZE_MAX, "give at least one log"},
  };
  PK_AUTO(pk_common_options) common = {0};
  PK_AUTO(pk_output) *output = NULL;
  PK_TRY(pk_options_parse(&command, argc, argv, &common));
  if (!layout.is_flame)
    layout.format = pk_choose_format(&common, layout.format, pk_report_format_names);
  PK_TRY(check_layout(&layout));
  if (layout.counts_calls && !layout.is_flame && !common.is_drop_in)
    return pk_error_new("--aggregation-type is for --all-stacks --stack-format=flame");
  pk_xray_drop_repeated_logs(&common);
  report.common = &common;
  PK_TRY(pk_xray_names_load(&names));
  PK_TRY(pk_open_output(&common, PK_OUTPUT_TEXT, &output));
  PK_TRY(pk_xray_write_stacks(&common.operands, &report, &layout, output));
  PK_TRY(pk_xray_names_check(&names));
  return pk_output_commit(output);
}

int main(int argc, char **argv) { return pk_tool_exit_status(run(argc, argv)); }

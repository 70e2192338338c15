#include "profkit/import/wrong_kind.h"
#include "profkit/xray/report/reports.h"

static struct pk_error *run(int argc, char **argv) {
  static const char *const formats[] = {"table", "csv", "json", "markdown", "text", NULL};
  static const char *const orders[] = {"asc", "dsc", NULL};
  static const char *const keys[] = {"funcid", "count", "min", "med",  "90p",
                                     "99p",    "max",   "sum", "func", NULL};
  PK_AUTO(pk_xray_names) names = {0};
  struct pk_xray_report_options report = {&names};
  struct pk_xray_account_layout layout = {.format = -1};
  const struct pk_option options[] = {
      PK_XRAY_MAP_OPTIONS(names),
      PK_XRAY_KEEP_GOING_OPTION(report),
      PK_XRAY_DEDUCE_OPTION(report),
      {"recursive-calls-only", 0, NULL, "count only calls that are part of a recursion",
       .on = &layout.recursive_calls_only},
      {"format", 'f', "FORMAT", "(default: by the output's extension, or table)",
       .choice = &layout.format, .choices = formats},
      {"sort", 's', "KEY", "(default: funcid)", .choice = &layout.sort, .choices = keys},
      {"sortorder", 'r', "ORDER", "(default: asc)", .choice = &layout.is_descending,
       .choices = orders},
      {"top", 'p', "N", "show only the first N functions", .integer = &layout.top},
  };
  const struct pk_command command = {
      .usage = "[options] LOG...",
      .summary = "Prints each function's number of calls and their durations, in seconds.\nSeveral "
                 "logs of one program are added up.",
      .examples = "  xray-account -m ./app -s sum -r dsc -p 10 xray-log.app.Ab12Cd\n",
      PK_OPTIONS(options),
      .operands = {1, SIZE_MAX, "give a log, or - for standard input"},
  };
  PK_AUTO(pk_common_options) common = {0};
  PK_AUTO(pk_output) *output = NULL;
  PK_TRY(pk_options_parse(&command, argc, argv, &common));
  pk_xray_drop_repeated_logs(&common);
  report.common = &common;
  layout.format = pk_choose_format(&common, layout.format, formats);
  PK_TRY(pk_xray_names_load(&names));
  PK_TRY(pk_open_output(&common, PK_OUTPUT_TEXT, &output));
  PK_TRY(pk_xray_write_account(common.operands, &report, &layout, output));
  PK_TRY(pk_xray_names_check(&names));
  return pk_output_commit(output);
}

int main(int argc, char **argv) { return pk_tool_exit_status(run(argc, argv)); }

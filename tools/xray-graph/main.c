#include "profkit/import/wrong_kind.h"
#include "profkit/xray/report/reports.h"

static struct pk_error *run(int argc, char **argv) {
  PK_AUTO(pk_xray_names) names = {0};
  struct pk_xray_report_options report = {&names};
  struct pk_xray_graph_layout layout = {.name_limit = PK_XRAY_LABEL_LIMIT};
  const struct pk_option options[] = {
      PK_XRAY_MAP_OPTIONS(names),
      PK_XRAY_KEEP_GOING_OPTION(report),
      PK_XRAY_DEDUCE_OPTION(report),
      PK_XRAY_STATISTIC_OPTION("edge-label", 'e', layout.edge_label),
      PK_XRAY_STATISTIC_OPTION("vertex-label", 'v', layout.vertex_label),
      PK_XRAY_STATISTIC_OPTION("color-edges", 'c', layout.edge_color),
      PK_XRAY_STATISTIC_OPTION("color-vertices", 'b', layout.vertex_color),
  };
  const struct pk_command command = {
      .usage = "[options] LOG...",
      .summary = "Prints the call graph for Graphviz, labelled and coloured by counts or seconds.",
      .examples = "  xray-graph -m ./app -e count -v sum -b sum LOG | dot -Tsvg -o calls.svg\n",
      PK_OPTIONS(options),
      .operands = {1, SIZE_MAX, "give a log, or - for standard input"},
  };
  PK_AUTO(pk_common_options) common = {0};
  PK_AUTO(pk_output) *output = NULL;
  PK_TRY(pk_options_parse(&command, argc, argv, &common));
  pk_xray_drop_repeated_logs(&common);
  report.common = &common;
  PK_TRY(pk_xray_names_load(&names));
  PK_TRY(pk_open_output(&common, PK_OUTPUT_TEXT, &output));
  PK_TRY(pk_xray_write_graph(common.operands, &report, &layout, output));
  PK_TRY(pk_xray_names_check(&names));
  return pk_output_commit(output);
}

int main(int argc, char **argv) { return pk_tool_exit_status(run(argc, argv)); }

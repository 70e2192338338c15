#include "profkit/support/cli/dispatch.h"
#include "profkit/support/cli/options.h"
#include "profkit/support/cli/process.h"

pk_tool_main xray_account_main, xray_convert_main, xray_extract_main, xray_fdr_dump_main,
    xray_graph_main, xray_graph_diff_main, xray_stack_main;

static const struct {
  const char *name;
  pk_tool_main *tool;
  const char *purpose;
} subcommands[] = {
    {"account", xray_account_main, "calls and durations per function"},
    {"convert", xray_convert_main, "a log in another format"},
    {"extract", xray_extract_main, "a program's instrumentation map"},
    {"fdr-dump", xray_fdr_dump_main, "the records of an FDR log"},
    {"graph", xray_graph_main, "the call graph"},
    {"graph-diff", xray_graph_diff_main, "the change between two call graphs"},
    {"stack", xray_stack_main, "durations per call stack"},
};

static struct pk_error *explain(int argc, char **argv) {
  PK_AUTO(pk_buffer) help = {0};
  pk_put(&help, "OVERVIEW: XRay Tools\n\nUSAGE: llvm-xray SUBCOMMAND [options]\n\nSUBCOMMANDS:\n");
  for (size_t i = 0; i < PK_COUNT(subcommands); i++)
    pk_put_format(&help, "  %-10s - %s\n", subcommands[i].name, subcommands[i].purpose);
  pk_put(&help, "\nEach runs the tool of its name, such as xray-account.\n");
  pk_put_format(&help, "\nExamples:\n  llvm-xray account --help\n");
  if (argc > 1 && argv[1][0] != '-')
    return pk_error_verbatim("Unknown subcommand '%s'.  Try: 'llvm-xray --help'", argv[1]);
  return pk_answer_without_subcommand(argv[1], help.data);
}

int main(int argc, char **argv) {
  for (size_t i = 0; argc > 1 && i < PK_COUNT(subcommands); i++)
    if (strcmp(argv[1], subcommands[i].name) == 0)
      return pk_dispatch(subcommands[i].tool, argc, argv);
  return pk_exit_status(explain(argc, argv));
}

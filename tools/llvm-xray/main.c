#include "profkit/support/diagnostics.h"
#include "profkit/support/dispatch.h"
#include "profkit/support/options.h"

static const struct {
  const char *name, *tool, *purpose;
} subcommands[] = {
    {"account", "xray-account", "calls and durations per function"},
    {"convert", "xray-convert", "a log in another format"},
    {"extract", "xray-extract", "a program's instrumentation map"},
    {"fdr-dump", "xray-fdr-dump", "the records of an FDR log"},
    {"graph", "xray-graph", "the call graph"},
    {"graph-diff", "xray-graph-diff", "the change between two call graphs"},
    {"stack", "xray-stack", "durations per call stack"},
};

static struct pk_error *run(int argc, char **argv) {
  PK_AUTO(pk_buffer) help = {0};
  pk_put(&help, "OVERVIEW: XRay Tools\n\nUSAGE: llvm-xray SUBCOMMAND [options]\n\nSUBCOMMANDS:\n");
  for (size_t i = 0; i < PK_COUNT(subcommands); i++) {
    if (argc > 1 && strcmp(argv[1], subcommands[i].name) == 0)
      return pk_dispatch(subcommands[i].tool, argv);
    pk_put_format(&help, "  %-10s - %s\n", subcommands[i].name, subcommands[i].purpose);
  }
  pk_put_format(&help, "\nExamples:\n  llvm-xray account --help\n");
  if (argc > 1 && argv[1][0] != '-')
    return pk_error_verbatim("Unknown subcommand '%s'.  Try: 'llvm-xray --help'", argv[1]);
  return pk_answer_without_subcommand(argv[1], help.data);
}

int main(int argc, char **argv) { return pk_exit_status(run(argc, argv)); }

#include "profkit/import/wrong_kind.h"
#include "profkit/xray/log/dump.h"

static struct pk_error *run(int argc, char **argv) {
  bool verify = false;
  const struct pk_option options[] = {
      {"verify", 0, NULL, "check the order of the records, and group them by thread",
       .on = &verify},
  };
  const struct pk_command command = {
      .usage = "[options] LOG",
      .summary = "Prints every record of an FDR log as it is stored.",
      .examples = "  xray-fdr-dump xray-log.app.Ab12Cd | less\n",
      PK_OPTIONS(options),
      .operands = {1, 1, "give one log, or - for standard input"},
  };
  PK_AUTO(pk_common_options) common = {0};
  PK_AUTO(pk_output) *output = NULL;
  PK_TRY(pk_options_parse(&command, argc, argv, &common));
  PK_TRY(pk_open_output(&common, PK_OUTPUT_TEXT, &output));
  PK_TRY((verify ? pk_xray_dump_fdr_blocks : pk_xray_dump_fdr)(common.operands.data[0],
                                                               common.recover, output));
  return pk_output_commit(output);
}

int main(int argc, char **argv) { return pk_tool_exit_status(run(argc, argv)); }

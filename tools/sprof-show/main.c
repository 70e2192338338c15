#include "profkit/profile/detect.h"
#include "profkit/sprof/show_file.h"
#include "profkit/support/table.h"

enum dump_format { TEXT, JSON, YAML };

static struct pk_error *run(int argc, char **argv) {
  static const char *const dump_formats[] = {"text", "json", "yaml", NULL};
  struct pk_sprof_show_options show = {.read.discriminator_pass = PK_SPROF_LAST_PASS,
                                       .summary = PK_SPROF_DEFAULT_SUMMARY};
  int dump_format = TEXT;
  bool all_functions = false, ignored;
  const char *ignored_text;
  const struct pk_option options[] = {
      {"summary", 0, NULL, "print totals and the hottest functions instead of the dump",
       .on = &show.overview},
      {"format", 0, "FORMAT", "for --summary (default: table)", .choice = &show.overview_format,
       .choices = pk_report_format_names},
      {"function", 0, "NAME", "dump only this function or context", .text = &show.function},
      {"all-functions", 0, NULL, "dump all functions (the default)", .on = &all_functions},
      {"demangle", 0, NULL, "make names readable", .on = &show.demangle},
      {"show-format", 0, "FORMAT", "for the dump; yaml is refused", .choice = &dump_format,
       .choices = dump_formats},
      {"json", 0, NULL, "the same as --show-format=json", .choice = &dump_format, .chosen = JSON},
      {"show-prof-sym-list", 0, NULL, "add the symbol list", .on = &show.symbol_list},
      {"detailed-summary", 0, NULL, "add the distribution of counts", .on = &show.cutoffs},
      {"hot-func-list", 0, NULL, "add the list of hot functions", .on = &show.hot_functions},
      {"topn", 0, "N", "list only the N hottest", .count = &show.top},
      {"show-sec-info-only", 0, NULL, "print only extbinary's section table", .on = &show.sections},
      PK_SPROF_READ_OPTIONS(show.read),
      PK_SPROF_SUMMARY_OPTIONS(show.summary),
      {"sample", 0, NULL, "accepted and implied", .on = &ignored},
      {"counts", 0, NULL, "accepted and implied", .on = &ignored},
      {"detailed-summary-cutoffs", 0, "LIST", "accepted and ignored", .text = &ignored_text},
  };
  const struct pk_command command = {
      .usage = "[options] PROFILE",
      .summary = "Prints an LLVM sample profile.",
      .examples = "  sprof-show --summary --demangle merged.afdo\n"
                  "  sprof-show --function=main merged.afdo\n",
      PK_OPTIONS(options),
      .operands = {1, 1, "give one profile, or - for standard input"},
  };
  PK_AUTO(pk_common_options) common = {0};
  PK_AUTO(pk_output) *output = NULL;
  PK_TRY(pk_options_parse(&command, argc, argv, &common));
  if (dump_format == YAML)
    return pk_error_new("YAML output is not supported for sample profiles");
  if (show.overview_format != PK_REPORT_TABLE && !show.overview)
    return pk_error_new("--format goes with --summary; --json gives the dump as JSON");
  if (all_functions || (show.function && !*show.function))
    show.function = NULL;
  show.read.recover = common.recover;
  show.threads = common.threads;
  show.is_json = dump_format == JSON;
  PK_TRY(pk_open_output(&common, PK_OUTPUT_TEXT, &output));
  PK_TRY(pk_sprof_show_file(common.operands.data[0], &show, output));
  return pk_output_commit(output);
}

int main(int argc, char **argv) { return pk_tool_exit_status(run(argc, argv)); }

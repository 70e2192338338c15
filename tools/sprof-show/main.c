#include "profkit/import/wrong_kind.h"
#include "profkit/sprof/report/show_file.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/table/table.h"

enum dump_format { TEXT, JSON, YAML };

// What the command line says, beside the options of the views.
struct request {
  int format, dump_format; // negative if not given
  bool is_json, all_functions;
};

static struct pk_error *choose_format(struct request request,
                                      const struct pk_common_options *common,
                                      struct pk_sprof_show_options *show) {
  if (request.dump_format == YAML)
    return pk_error_new("YAML output is not supported for sample profiles; use --json");
  if (request.is_json || request.dump_format == JSON)
    request.format = PK_REPORT_JSON;
  else if (request.dump_format == TEXT && request.format < 0)
    request.format = PK_REPORT_TABLE;
  show->format = pk_choose_format(common, request.format, pk_report_format_names);
  if (show->format != PK_REPORT_TABLE && show->format != PK_REPORT_JSON && !show->overview)
    return pk_error_new("%s output needs --summary; the dump is text or, with --json, JSON",
                        pk_report_format_names[show->format]);
  return NULL;
}

// llvm-profdata passes over these options, or puts text behind its JSON.
static struct pk_error *refuse_idle_options(const struct pk_sprof_show_options *show,
                                            bool all_functions) {
  bool hot_functions = show->hot_functions;
  if (show->top && !hot_functions && !show->overview)
    return pk_error_new("--topn goes with --summary or --hot-func-list");
  const char *text_view = show->sections                     ? "--show-sec-info-only"
                          : show->symbol_list                ? "--show-prof-sym-list"
                          : show->cutoffs                    ? "--detailed-summary"
                          : show->hot_functions              ? "--hot-func-list"
                          : show->overview && show->function ? "--function with --summary"
                                                             : NULL;
  if (text_view && show->format != PK_REPORT_TABLE)
    return pk_error_new("%s prints only text, not %s; give --format=table or leave it out",
                        text_view, pk_report_format_names[show->format]);
  if (show->sections &&
      (show->function || show->overview || show->symbol_list || show->cutoffs || hot_functions))
    return pk_error_new(
        "--show-sec-info-only prints nothing else; ask for other views in a run of their own");
  if (all_functions && show->function)
    return pk_error_new("give --function or --all-functions, not both");
  return pk_sprof_refuse_unused_thresholds(&show->summary, hot_functions ? NULL : "--hot-func-list",
                                           "sprof-merge");
}

static struct pk_error *run(int argc, char **argv) {
  static const char *const dump_formats[] = {"text", "json", "yaml", NULL};
  struct pk_sprof_show_options show = {.read.discriminator_pass = PK_SPROF_LAST_PASS,
                                       .summary = PK_SPROF_DEFAULT_SUMMARY};
  struct request request = {.format = -1, .dump_format = -1};
  bool ignored;
  const struct pk_option options[] = {
      {"summary", 0, NULL, "print totals and the hottest functions instead of the dump",
       .on = &show.overview},
      {"format", 0, "FORMAT", "for --summary; json also for the dump", .choice = &request.format,
       .choices = pk_report_format_names},
      {"function", 0, "NAME", "dump only this function or context", .text = &show.function},
      {"all-functions", 0, NULL, "dump all functions (the default)", .on = &request.all_functions},
      {"demangle", 0, NULL, "make names readable", .on = &show.demangle},
      {"show-format", 0, "FORMAT", "for the dump; yaml is refused", .choice = &request.dump_format,
       .choices = dump_formats},
      {"json", 0, NULL, "the same as --show-format=json", .on = &request.is_json},
      {"show-prof-sym-list", 0, NULL, "add the symbol list", .on = &show.symbol_list},
      {"detailed-summary", 0, NULL, "add the distribution of counts", .on = &show.cutoffs},
      {"hot-func-list", 0, NULL, "add the list of hot functions", .on = &show.hot_functions},
      {"topn", 0, "N", "rows of --summary or --hot-func-list", .count = &show.top},
      {"show-sec-info-only", 0, NULL, "print only extbinary's section table", .on = &show.sections},
      PK_SPROF_READ_OPTIONS(show.read),
      PK_SPROF_SUMMARY_OPTIONS(show.summary),
      {"sample", 0, NULL, "accepted and implied", .on = &ignored},
      {"counts", 0, NULL, "accepted and implied", .on = &ignored},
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
  PK_TRY(choose_format(request, &common, &show));
  if (show.function && !*show.function)
    show.function = NULL;
  show.is_strict = !common.is_drop_in;
  if (show.is_strict)
    PK_TRY(refuse_idle_options(&show, request.all_functions));
  if (request.all_functions && show.function) {
    pk_warn("-function argument ignored: showing all functions");
    show.function = NULL;
  }
  show.read.recover = common.recover;
  show.threads = common.threads;
  PK_TRY(pk_open_output(&common, PK_OUTPUT_TEXT, &output));
  PK_TRY(pk_sprof_show_file(common.operands.data[0], &show, output));
  return pk_output_commit(output);
}

int main(int argc, char **argv) { return pk_tool_exit_status(run(argc, argv)); }

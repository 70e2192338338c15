#include "profkit/profile/detect.h"
#include "profkit/sprof/read.h"
#include "profkit/sprof/show.h"
#include "profkit/support/table.h"

enum dump_format { TEXT, JSON, YAML };
enum { OVERVIEW_ROWS = 10 };

struct settings {
  struct pk_sprof_read_options read;
  struct pk_sprof_summary_options summary;
  const char *function;
  int dump_format, overview_format;
  bool all_functions, symbol_list, cutoffs, hot_functions, sections, overview, demangle;
  uint64_t top;
};

static struct pk_error *show_dump(const struct settings *settings, struct pk_sprof_view view,
                                  const char *path) {
  PK_AUTO(pk_sprof_frames) chosen = {0};
  if (settings->function) {
    PK_FOR_EACH (frame, view.frames)
      if (pk_sprof_key_matches(view.profile, *frame, settings->function))
        PK_PUSH(chosen, *frame);
    if (!chosen.size)
      return pk_error_new("%s: function '%s' not found in the profile", path, settings->function);
    view.frames = chosen;
  }
  return (settings->dump_format == JSON ? pk_sprof_show_json : pk_sprof_show_frames)(&view);
}

static struct pk_error *show(struct settings *settings, const struct pk_common_options *common,
                             struct pk_output *output) {
  bool hot_functions = settings->hot_functions || (settings->top && !settings->overview);
  if (!hot_functions && !settings->overview)
    settings->read.only_function = settings->function;
  PK_AUTO(pk_sprof_names) names = pk_sprof_names_start();
  PK_AUTO(pk_sprof) profile = {&names};
  PK_TRY(pk_sprof_load(common->operands.data, 1, &settings->read, common->threads, &profile));
  PK_AUTO(pk_sprof_frames) frames = pk_sprof_rank(&profile);
  struct pk_sprof_view view = {&profile,           frames, settings->demangle,
                               &settings->summary, output, common->threads};
  if (settings->overview)
    PK_TRY(pk_sprof_show_overview(&view, settings->top ? settings->top : OVERVIEW_ROWS,
                                  settings->dump_format == JSON ? PK_REPORT_JSON
                                                                : settings->overview_format));
  if (!settings->overview || settings->function)
    PK_TRY(show_dump(settings, view, common->operands.data[0]));
  if (settings->symbol_list)
    PK_TRY(pk_sprof_show_symbol_list(&view));
  if (settings->cutoffs)
    pk_sprof_show_cutoffs(&view);
  return hot_functions ? pk_sprof_show_hot_functions(&view, settings->top) : NULL;
}

static struct pk_error *show_sections(const struct pk_common_options *common,
                                      struct pk_output *output) {
  PK_AUTO(pk_input) *input = NULL;
  PK_TRY(pk_input_open(common->operands.data[0], common->recover, &input));
  return pk_sprof_show_sections(input, output);
}

static struct pk_error *run(int argc, char **argv) {
  static const char *const dump_formats[] = {"text", "json", "yaml", NULL};
  struct settings settings = {.read.discriminator_pass = PK_SPROF_LAST_PASS,
                              .summary = PK_SPROF_DEFAULT_SUMMARY};
  bool ignored;
  const char *ignored_text;
  const struct pk_option options[] = {
      {"summary", 0, NULL, "print totals and the hottest functions instead of the dump",
       .on = &settings.overview},
      {"format", 0, "FORMAT", "for --summary (default: table)", .choice = &settings.overview_format,
       .choices = pk_report_format_names},
      {"function", 0, "NAME", "dump only this function or context", .text = &settings.function},
      {"all-functions", 0, NULL, "dump all functions (the default)", .on = &settings.all_functions},
      {"demangle", 0, NULL, "make names readable", .on = &settings.demangle},
      {"show-format", 0, "FORMAT", "for the dump; yaml is refused", .choice = &settings.dump_format,
       .choices = dump_formats},
      {"json", 0, NULL, "the same as --show-format=json", .choice = &settings.dump_format,
       .chosen = JSON},
      {"show-prof-sym-list", 0, NULL, "add the symbol list", .on = &settings.symbol_list},
      {"detailed-summary", 0, NULL, "add the distribution of counts", .on = &settings.cutoffs},
      {"hot-func-list", 0, NULL, "add the list of hot functions", .on = &settings.hot_functions},
      {"topn", 0, "N", "list only the N hottest", .count = &settings.top},
      {"show-sec-info-only", 0, NULL, "print only extbinary's section table",
       .on = &settings.sections},
      PK_SPROF_READ_OPTIONS(settings.read),
      PK_SPROF_SUMMARY_OPTIONS(settings.summary),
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
  if (settings.dump_format == YAML)
    return pk_error_new("YAML output is not supported for sample profiles");
  if (settings.overview_format != PK_REPORT_TABLE && !settings.overview)
    return pk_error_new("--format goes with --summary; --json gives the dump as JSON");
  if (settings.all_functions || (settings.function && !*settings.function))
    settings.function = NULL;
  settings.read.recover = common.recover;
  PK_TRY(pk_output_open(common.output, PK_OUTPUT_TEXT, &output));
  PK_TRY(settings.sections ? show_sections(&common, output) : show(&settings, &common, output));
  return pk_output_commit(output);
}

int main(int argc, char **argv) { return pk_tool_exit_status(run(argc, argv)); }

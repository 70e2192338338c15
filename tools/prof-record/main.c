#include "profkit/analysis/captions.h"
#include "profkit/analysis/exports.h"
#include "profkit/analysis/page.h"
#include "profkit/analysis/views.h"
#include "profkit/import/wrong_kind.h"
#include "profkit/model/rewrite.h"
#include "profkit/record/recording.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/cli/scratch.h"
#include "profkit/support/cli/standard_input.h"
#include "profkit/support/io/programs.h"

#include <unistd.h>

enum { HTML = PK_EXPORTS, TOP_ROWS = 15 };

struct record {
  struct pk_common_options common;
  struct pk_import_options import;
  struct pk_record_options options;
  struct pk_page_options page;
  struct pk_arguments command;
  int format;
  unsigned runs;
  uint64_t top;
  bool is_quiet;
  struct pk_buffer folder;
  struct pk_recording *recording;
  struct pk_profiles profiles;
};

static void record_cleanup(struct record *record) {
  pk_profiles_cleanup(&record->profiles);
  pk_recording_close(record->recording);
  pk_buffer_cleanup(&record->folder);
  pk_import_options_cleanup(&record->import);
  pk_common_options_cleanup(&record->common);
}

static bool is_timeline(const struct record *record) {
  return record->format != HTML && pk_exports[record->format]->timeline_writer;
}

static bool writes_to_stream(const struct record *record) {
  return strcmp(record->common.output, "-") == 0;
}

static struct pk_error *choose_format(struct record *record) {
  if (record->format < 0)
    record->format = pk_output_name_says(&record->common, "html")
                         ? HTML
                         : pk_export_for_path(record->common.output);
  if (record->format < 0)
    return pk_error_new(
        "choose a format with -f, or with an extension such as .pprof, .html or .svg");
  if (record->page.embeds_source && record->format != HTML)
    return pk_error_new("--source is for the HTML page; add -o report.html");
  return NULL;
}

static bool names_program(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    bool may_be_value = argv[i - 1][0] == '-' && !strchr(argv[i - 1], '=');
    PK_AUTO_FREE char *path = may_be_value ? NULL : pk_find_program(argv[i]);
    if (path)
      return true;
  }
  return false;
}

static struct pk_error *parse_options(int argc, char **argv, struct record *record) {
  const char *formats[HTML + 2] = {0};
  pk_list_exports(formats);
  formats[HTML] = "html";
  const struct pk_option options[] = {
      PK_RECORD_OPTIONS(record->options,
                        "what the program is built for, else perf, else callgrind"),
      {"runs", 0, "N", "run it this often, and keep the runs apart (default: 1)",
       .number = &record->runs},
      {"format", 'f', "FORMAT", "(default: by the output's extension)", .choice = &record->format,
       .choices = formats},
      PK_SOURCE_OPTION(record->page),
      {"top", 0, "N", "print this many functions afterwards; 0 for all (default: 15)",
       .count = &record->top},
      {"quiet", 'q', NULL,
       "discard the program's standard output, as prof-check does, and print no functions",
       .on = &record->is_quiet},
  };
  const struct pk_command command = {
      .usage = "[options] -- PROGRAM ARG...",
      .summary = "Runs a program under a recorder, saves its profile with all names in it, and\n"
                 "prints the costliest functions.",
      .examples = "  prof-record -- ./app input.txt\n"
                  "  prof-record -o report.html -- ./app input.txt\n"
                  "  prof-record --with=callgrind -o baseline.pprof -- ./app\n",
      PK_OPTIONS(options),
      .default_output = "profile.pprof",
  };
  int own_count = pk_split_command(argc, argv, &record->command);
  // Without `--`, the parser would complain of the program's own flags.
  if (record->command.size || !names_program(argc, argv))
    PK_TRY(pk_options_parse(&command, own_count, argv, &record->common));
  if (!record->command.size || record->common.operands.size)
    return pk_error_new("put the program and its arguments last, after --, as in `prof-record -- "
                        "./app input.txt`");
  if (!record->runs || record->runs > PK_RUN_LIMIT)
    return pk_error_new("--runs is from 1 to %d", PK_RUN_LIMIT);
  if (record->common.recover)
    return pk_error_new("--recover is for reading a recording that is cut short");
  return choose_format(record);
}

static struct pk_error *start(struct record *record) {
  PK_TRY(pk_make_scratch_folder(&record->folder));
  record->options.folder = record->folder.data;
  record->options.output = writes_to_stream(record) ? STDERR_FILENO : STDOUT_FILENO;
  if (record->is_quiet)
    record->options.output = -1;
  record->options.repeats = record->runs > 1;
  PK_TRY(pk_recording_open(&record->options, record->command, &record->recording));
  PK_TRY(pk_recording_check_spares(record->recording, record->common.output));
  if (record->options.repeats)
    PK_TRY(pk_make_input_repeatable(record->folder.data));
  if (is_timeline(record) &&
      (record->runs > 1 || strcmp(pk_recording_recorder(record->recording), "xray") != 0))
    return pk_error_new("%s is a timeline, which takes one run and --with=xray",
                        pk_export_names[record->format]);
  if (record->format == HTML)
    return pk_page_prepare(&record->page, &record->profiles);
  record->profiles.details = pk_exports[record->format]->details;
  return NULL;
}

static struct pk_error *write_timeline(struct record *record) {
  struct pk_arguments paths;
  PK_TRY(pk_recording_files(record->recording, &record->import, &paths));
  return pk_export_inputs(paths, &record->import, record->format, 0);
}

static struct pk_error *record_and_save(struct record *record) {
  // The output is opened first, so that a wrong name does not cost a run.
  PK_AUTO(pk_output) *output = NULL;
  enum pk_output_kind kind =
      record->format == HTML ? PK_OUTPUT_TEXT : pk_exports[record->format]->kind;
  PK_TRY(pk_open_output(&record->common, kind, &output));
  for (unsigned run = 0; run < record->runs; run++) {
    pk_yield_screen(PK_SCREEN_IN_USE);
    PK_TRY(pk_recording_run(record->recording));
    pk_yield_screen(PK_SCREEN_UNUSED);
    PK_TRY(pk_recording_add_run(record->recording, &record->profiles, false));
  }
  PK_TRY(pk_recording_finish(record->recording, &record->profiles));
  pk_tell_of_tracing(&record->profiles, true);
  if (is_timeline(record))
    return write_timeline(record);
  PK_TRY(record->format == HTML
             ? pk_page_write(&record->page, &record->profiles, output)
             : pk_export_profile(&record->profiles, pk_exports[record->format], output));
  return pk_output_commit(output);
}

// A table of CPU time says nothing of why a program is slow that mostly waits.
static void tell_of_waiting(const struct record *record) {
  enum { NOTABLE_NS = 500 * 1000 * 1000 };
  if (strcmp(pk_recording_recorder(record->recording), "perf") != 0)
    return;
  const struct pk_profile *profile = record->profiles.data;
  uint64_t elapsed = pk_recording_elapsed_ns(record->recording), sampled = 0;
  if (profile->columns.size)
    PK_FOR_EACH (cost, profile->columns.data[profile->default_column].self)
      sampled += *cost;
  if (elapsed < 2 * sampled || elapsed - sampled < (uint64_t)NOTABLE_NS * record->runs)
    return;
  pk_note("the samples cover %.0f%% of about %.1f s by the clock; they do not show waiting, as "
          "for input, a lock or a free core",
          100 * (double)sampled / (double)elapsed, (double)elapsed / 1e9);
}

static struct pk_error *print_top(struct record *record) {
  if (writes_to_stream(record) || record->is_quiet)
    return NULL;
  PK_AUTO(pk_output) *output = NULL;
  PK_TRY(pk_output_open("-", PK_OUTPUT_TEXT, &output));
  struct pk_view_options table = {
      .view = PK_VIEW_TOP, .sort = -1, .top = record->top, .depth = UINT64_MAX};
  pk_profile_drop_optional_inlining(record->profiles.data);
  PK_TRY(pk_view_write(&table, &record->profiles, output));
  PK_TRY(pk_output_commit(output));
  tell_of_waiting(record);
  pk_note("recorded with %s into %s", pk_recording_recorder(record->recording),
          record->common.output);
  return NULL;
}

static struct pk_error *run(int argc, char **argv) {
  PK_AUTO(record)
  record = {.import.common = &record.common,
            .format = -1,
            .runs = 1,
            .top = TOP_ROWS,
            .profiles.options = &record.import};
  PK_TRY(parse_options(argc, argv, &record));
  PK_TRY(start(&record));
  PK_TRY(record_and_save(&record));
  return print_top(&record);
}

int main(int argc, char **argv) { return pk_tool_exit_status(run(argc, argv)); }

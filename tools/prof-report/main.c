#include "profkit/analysis/page.h"
#include "profkit/analysis/short_names.h"
#include "profkit/analysis/views.h"
#include "profkit/export/formats.h"
#include "profkit/import/wrong_kind.h"

enum { HTML = PK_REPORT_MARKDOWN + 1 };
static const char *const formats[] = {"table", "csv", "json", "markdown", "html", NULL};

struct report {
  struct pk_common_options common;
  struct pk_import_options import;
  struct pk_view_options table;
  struct pk_page_options page;
  bool shortens_names;
};

static void report_cleanup(struct report *report) {
  pk_common_options_cleanup(&report->common);
  pk_import_options_cleanup(&report->import);
  free((void *)report->table.source_folders.data);
}

static struct pk_error *parse_options(int argc, char **argv, struct report *report) {
  struct pk_view_options *table = &report->table;
  const struct pk_option options[] = {
      {"view", 0, "VIEW", "(default: top)", .choice = &table->view, .choices = pk_view_names},
      {"format", 'f', "FORMAT", "(default: by the output's extension, or table)",
       .choice = &table->format, .choices = formats},
      {"top", 0, "N", "print at most N rows, or in source N functions (default: all; slowest 20)",
       .count = &table->top},
      {"function", 0, "REGEX", "print only the rows of functions that match",
       .text = &report->import.patterns[PK_PICK]},
      {"sort", 0, "KEY", "(default: self; in tree and threads total; in slowest duration)",
       .choice = &table->sort, .choices = pk_sort_key_names},
      {"depth", 0, "N", "print at most N levels of the tree", .count = &table->depth},
      PK_SHORT_NAMES_OPTION(report->shortens_names),
      PK_SOURCE_OPTION(report->page),
      PK_SOURCE_FOLDER_OPTION(table->source_folders),
  };
  const struct pk_command command = {
      .usage = "[options] INPUT...",
      .summary = "Reports where the time or the samples of any profile go.",
      .examples = "  prof-report --exe=./app --top=20 xray-log.app.Ab12Cd\n"
                  "  prof-report --view=callers --function=malloc --exe=./app gmon.out\n"
                  "  prof-report --view=source --top=3 --exe=./app gmon.out\n"
                  "  prof-report results/ -o report.html\n",
      PK_OPTIONS(options),
      .shared_options = pk_import_flags(&report->import),
      .operands = {1, SIZE_MAX, "name a profile, or - for standard input"},
  };
  PK_TRY(pk_options_parse(&command, argc, argv, &report->common));
  if (table->format >= 0)
    return NULL;
  table->format = pk_choose_format(&report->common, -1, formats);
  int viewer = pk_export_for_path(report->common.output);
  if (table->format == PK_REPORT_TABLE && viewer >= 0)
    return pk_error_new("%s would get a table; prof-convert writes %s", report->common.output,
                        pk_export_names[viewer]);
  return NULL;
}

static struct pk_error *prepare(struct report *report, struct pk_profiles *profiles) {
  struct pk_view_options *table = &report->table;
  if (table->format != HTML) {
    if (report->page.embeds_source)
      return pk_error_new("--source is for the HTML page; for a table, use --view=source");
    table->view = PK_MAX(table->view, PK_VIEW_TOP);
    return pk_view_prepare(table, profiles);
  }
  if (table->view >= 0 || table->top)
    return pk_error_new("--view and --top are for tables; the page has every function");
  if (report->import.patterns[PK_PICK] || table->sort >= 0 || table->depth != UINT64_MAX)
    return pk_error_new("--function, --sort and --depth are for tables; the page searches, sorts "
                        "and zooms by itself");
  report->page.source_folders = table->source_folders;
  return pk_page_prepare(&report->page, profiles);
}

static struct pk_error *run(int argc, char **argv) {
  PK_AUTO(report)
  report = {.import.common = &report.common,
            .table = {.view = -1, .format = -1, .sort = -1, .depth = UINT64_MAX}};
  PK_AUTO(pk_profiles) profiles = {&report.import};
  PK_AUTO(pk_output) *output = NULL;
  PK_TRY(parse_options(argc, argv, &report));
  PK_TRY(prepare(&report, &profiles));
  PK_TRY(pk_open_output(&report.common, PK_OUTPUT_TEXT, &output));
  PK_TRY(pk_profiles_read(&profiles, report.common.operands));
  PK_TRY(pk_profiles_finish(&profiles, PK_WITHIN_BUILD));
  if (report.shortens_names)
    pk_shorten_labels(&profiles);
  PK_TRY(report.table.format == HTML ? pk_page_write(&report.page, &profiles, output)
                                     : pk_view_write(&report.table, &profiles, output));
  return pk_output_commit(output);
}

int main(int argc, char **argv) { return pk_tool_exit_status(run(argc, argv)); }

#include "profkit/analysis/exports.h"
#include "profkit/analysis/views.h"
#include "profkit/export/pages.h"
#include "profkit/import/profiles.h"
#include "profkit/import/wrong_kind.h"
#include "profkit/support/table/table.h"

enum { HTML = PK_REPORT_MARKDOWN + 1 };
static const char *const formats[] = {"table", "csv", "json", "markdown", "html", NULL};

static struct pk_error *run(int argc, char **argv) {
  PK_AUTO(pk_common_options) common = {0};
  PK_AUTO(pk_import_options) import = {&common};
  int format = -1, view = -1;
  uint64_t top = 0;
  const struct pk_option options[] = {
      {"view", 0, "VIEW", "(default: top)", .choice = &view, .choices = pk_view_names},
      {"format", 'f', "FORMAT", "(default: by the output's extension, or table)", .choice = &format,
       .choices = formats},
      {"top", 0, "N", "print at most N rows", .count = &top},
  };
  const struct pk_command command = {
      .usage = "[options] INPUT...",
      .summary = "Reports where the time or the samples of any profile go.",
      .examples = "  prof-report --exe=./app --top=20 xray-log.app.Ab12Cd\n"
                  "  prof-report --view=callers --focus=malloc --exe=./app gmon.out\n"
                  "  prof-report results/ -o report.html\n",
      PK_OPTIONS(options),
      .shared_options = pk_import_flags(&import),
      .operands = {1, SIZE_MAX, "name a profile, or - for standard input"},
  };
  PK_TRY(pk_options_parse(&command, argc, argv, &common));
  if (format < 0) {
    format = pk_choose_format(&common, -1, formats);
    int viewer = pk_export_for_path(common.output);
    if (format == PK_REPORT_TABLE && viewer >= 0)
      return pk_error_new("%s would get a table; prof-convert writes %s", common.output,
                          pk_export_names[viewer]);
  }
  if (format == HTML && (view >= 0 || top))
    return pk_error_new("--view and --top are for tables; the page has every view and function");
  view = PK_MAX(view, PK_VIEW_TOP);

  PK_AUTO(pk_profiles) profiles = {&import, format == HTML            ? PK_KEEP_UTILIZATION
                                            : view == PK_VIEW_CALLERS ? PK_KEEP_CALLERS
                                                                      : 0};
  PK_AUTO(pk_costs) costs = {0};
  PK_AUTO(pk_output) *output = NULL;
  PK_TRY(pk_open_output(&common, PK_OUTPUT_TEXT, &output));
  PK_TRY(pk_profiles_read(&profiles, common.operands));
  PK_TRY(pk_profiles_finish(&profiles, PK_WITHIN_BUILD));
  bool shows_stacks = format == HTML || view == PK_VIEW_TREE;
  unsigned parts = (shows_stacks ? PK_COSTS_IN_ORDER : 0U) |
                   (format == HTML || view == PK_VIEW_CALLERS ? PK_COSTS_ARCS : 0U);
  PK_TRY(pk_costs_add_up(&costs, profiles.data, parts, common.threads));
  pk_warn_of_estimates(profiles.data, shows_stacks);
  PK_TRY(format == HTML ? pk_write_html(&(struct pk_page){&costs}, output)
                        : pk_write_view(&costs, view, top ? top : SIZE_MAX, format, output));
  return pk_output_commit(output);
}

int main(int argc, char **argv) { return pk_tool_exit_status(run(argc, argv)); }

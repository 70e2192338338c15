#include "profkit/analysis/diff.h"
#include "profkit/analysis/short_names.h"
#include "profkit/import/wrong_kind.h"

static struct pk_error *run(int argc, char **argv) {
  PK_AUTO(pk_common_options) common = {0};
  PK_AUTO(pk_import_options) import = {&common};
  PK_AUTO(pk_diff_options) diff = {.format = -1, .metric = -1, .sort = -1, .top = UINT64_MAX};
  PK_AUTO(pk_arguments) baselines = {0};
  bool shortens_names = false;
  const struct pk_option options[] = {
      {"baseline", 0, "FILE", "an old run; repeatable. All other inputs are then new runs",
       .list = &baselines},
      {"format", 'f', "FORMAT", "(default: by the output's extension, or table)",
       .choice = &diff.format, .choices = pk_diff_format_names},
      {"metric", 0, "METRIC", "(default: self, and total for the colours of a flame graph)",
       .choice = &diff.metric, .choices = pk_metric_names},
      {"normalize", 0, NULL, "scale OLD to the total of NEW", .on = &diff.normalizes},
      {"top", 0, "N", "print at most N rows; 0 for all (default: all, or 25 in markdown)",
       .count = &diff.top},
      {"function", 0, "REGEX", "print only the rows of functions that match",
       .text = &import.patterns[PK_PICK]},
      {"sort", 0, "KEY", "(default: change, in either direction)", .choice = &diff.sort,
       .choices = pk_diff_sort_names},
      PK_SHORT_NAMES_OPTION(shortens_names),
      PK_SOURCE_OPTION(diff.page),
      PK_SOURCE_FOLDER_OPTION(diff.page.source_folders),
      {"old-exe", 0, "FILE", "--exe for OLD alone", .text = &diff.old_executable},
      {"new-exe", 0, "FILE", "--exe for NEW alone", .text = &diff.new_executable},
  };
  const struct pk_command command = {
      .usage = "[options] OLD NEW | --baseline=OLD... NEW...",
      .summary = "Compares two profiles by name, the largest change first.",
      .examples = "  prof-diff --old-exe=old/app --new-exe=new/app old.xray new.xray\n"
                  "  prof-diff --normalize monday.prof tuesday.prof -o change.html\n"
                  "  prof-diff --format=markdown before/ after/\n",
      PK_OPTIONS(options),
      .shared_options = pk_import_flags(&import),
  };
  PK_TRY(pk_options_parse(&command, argc, argv, &common));
  struct pk_arguments new_runs = common.operands;
  if (!baselines.size && new_runs.size == 2) {
    PK_PUSH(baselines, new_runs.data[0]);
    new_runs = (struct pk_arguments){new_runs.data + 1, 1};
  }
  if (!baselines.size || !new_runs.size)
    return pk_error_new("name the old profile and the new one, or for several runs each old one "
                        "with --baseline");
  diff.format = pk_choose_format(&common, diff.format, pk_diff_format_names);

  PK_AUTO(pk_profiles) profiles = {&import};
  PK_AUTO(pk_output) *output = NULL;
  PK_TRY(pk_diff_prepare(&diff, &profiles));
  PK_TRY(pk_open_output(&common, PK_OUTPUT_TEXT, &output));
  PK_TRY(pk_profiles_read_runs(&profiles, baselines, diff.old_executable));
  PK_TRY(pk_profiles_read_runs(&profiles, new_runs, diff.new_executable));
  PK_TRY(pk_profiles_finish(&profiles, PK_ACROSS_BUILDS));
  if (shortens_names)
    pk_shorten_labels(&profiles);
  PK_TRY(pk_diff_write(&diff, &profiles, output));
  return pk_output_commit(output);
}

int main(int argc, char **argv) { return pk_tool_exit_status(run(argc, argv)); }

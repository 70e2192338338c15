#include "profkit/analysis/diff.h"
#include "profkit/import/profiles.h"
#include "profkit/import/wrong_kind.h"

static struct pk_error *run(int argc, char **argv) {
  PK_AUTO(pk_common_options) common = {0};
  PK_AUTO(pk_import_options) import = {&common};
  PK_AUTO(pk_costs) old = {0};
  PK_AUTO(pk_costs) new = {0};
  struct pk_diff diff = {&old, &new, .format = -1, .metric = -1, .top = UINT64_MAX};
  const char *old_executable = NULL, *new_executable = NULL;
  const struct pk_option options[] = {
      {"format", 'f', "FORMAT", "(default: by the output's extension, or table)",
       .choice = &diff.format, .choices = pk_diff_format_names},
      {"metric", 0, "METRIC", "(default: self, and total for the colours of a flame graph)",
       .choice = &diff.metric, .choices = pk_metric_names},
      {"normalize", 0, NULL, "scale OLD to the total of NEW", .on = &diff.normalizes},
      {"top", 0, "N", "print at most N rows; 0 for all (default: all, or 25 in markdown)",
       .count = &diff.top},
      {"old-exe", 0, "FILE", "--exe for OLD alone", .text = &old_executable},
      {"new-exe", 0, "FILE", "--exe for NEW alone", .text = &new_executable},
  };
  const struct pk_command command = {
      .usage = "[options] OLD NEW",
      .summary = "Compares two profiles by name, the largest change first.",
      .examples = "  prof-diff --old-exe=old/app --new-exe=new/app old.xray new.xray\n"
                  "  prof-diff --normalize monday.prof tuesday.prof -o change.html\n"
                  "  prof-diff --format=markdown before/ after/\n",
      PK_OPTIONS(options),
      .shared_options = pk_import_flags(&import),
      .operands = {2, 2, "name the old profile and the new one"},
  };
  PK_TRY(pk_options_parse(&command, argc, argv, &common));
  diff.format = pk_choose_format(&common, diff.format, pk_diff_format_names);
  if (diff.normalizes && diff.metric == PK_METRIC_MEAN)
    return pk_error_new("a mean does not depend on the length of a run; leave out --normalize");

  PK_AUTO(pk_profiles) profiles = {&import};
  PK_AUTO(pk_output) *output = NULL;
  const char **paths = common.operands.data;
  PK_TRY(pk_open_output(&common, PK_OUTPUT_TEXT, &output));
  PK_TRY(pk_profiles_read_each(&profiles, (struct pk_arguments){paths, 1}, old_executable));
  PK_TRY(pk_profiles_read_each(&profiles, (struct pk_arguments){paths + 1, 1}, new_executable));
  PK_TRY(pk_profiles_finish(&profiles, PK_ACROSS_BUILDS));
  unsigned parts = pk_diff_costs_parts(diff.format);
  PK_TRY(pk_costs_add_up(&old, &profiles.data[0], parts, common.threads));
  PK_TRY(pk_costs_add_up(&new, &profiles.data[1], parts, common.threads));
  PK_TRY(pk_diff_write(diff, output));
  return pk_output_commit(output);
}

int main(int argc, char **argv) { return pk_tool_exit_status(run(argc, argv)); }

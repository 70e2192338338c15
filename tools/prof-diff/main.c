#include "profkit/profile/detect.h"
#include "profkit/profile/diff.h"
#include "profkit/profile/profile.h"

static struct pk_error *run(int argc, char **argv) {
  PK_AUTO(pk_common_options) common = {0};
  PK_AUTO(pk_profile_options) profile = {.common = &common};
  PK_AUTO(pk_strpool) *names = pk_strpool_new();
  PK_AUTO(pk_costs) old = {names};
  PK_AUTO(pk_costs) new = {names};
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
      PK_PROFILE_OPTIONS(profile),
  };
  const struct pk_command command = {
      .usage = "[options] OLD NEW",
      .summary = "Compares two profiles by name, the largest change first.",
      .examples = "  prof-diff --old-exe=old/app --new-exe=new/app old.xray new.xray\n"
                  "  prof-diff --normalize monday.prof tuesday.prof -o change.html\n"
                  "  prof-diff --format=markdown before/ after/\n",
      PK_OPTIONS(options),
      .operands = {2, 2, "name the old profile and the new one"},
  };
  PK_TRY(pk_options_parse(&command, argc, argv, &common));
  diff.format = pk_choose_format(&common, diff.format, pk_diff_format_names);
  if (diff.normalizes && diff.metric == PK_METRIC_MEAN)
    return pk_error_new("a mean does not depend on the length of a run; leave out --normalize");

  PK_AUTO(pk_series) series = {&profile};
  PK_AUTO(pk_output) *output = NULL;
  PK_TRY(pk_open_output(&common, PK_OUTPUT_TEXT, &output));
  pk_series_add(&series, common.operands);
  PK_TRY(pk_series_read(&series, old_executable, &old));
  PK_TRY(pk_series_read(&series, new_executable, &new));
  PK_TRY(pk_diff_write(diff, output));
  return pk_output_commit(output);
}

int main(int argc, char **argv) { return pk_tool_exit_status(run(argc, argv)); }

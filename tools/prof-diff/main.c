#include "profkit/export/pages.h"
#include "profkit/profile/detect.h"
#include "profkit/profile/diff.h"
#include "profkit/profile/profile.h"

enum { HTML = PK_DIFF_MARKDOWN + 1, SVG, MARKDOWN_ROWS = 25 };
static const char *const formats[] = {"table", "csv", "json", "markdown", "html", "svg", NULL};

static struct pk_error *read_side(struct pk_profile_options options, size_t side,
                                  const char *executable, struct pk_costs *costs) {
  options.executable = executable ? executable : options.executable;
  return pk_profile_read_costs((struct pk_arguments){options.common->operands.data + side, 1},
                               &options, costs);
}

static struct pk_error *run(int argc, char **argv) {
  PK_AUTO(pk_common_options) common = {0};
  PK_AUTO(pk_profile_options) profile = {.common = &common};
  PK_AUTO(pk_strpool) *names = pk_strpool_new();
  PK_AUTO(pk_costs) old = {names};
  PK_AUTO(pk_costs) new = {names};
  struct pk_diff diff = {&old, &new};
  const char *old_executable = NULL, *new_executable = NULL;
  int format = -1;
  bool normalizes = false;
  uint64_t top = UINT64_MAX;
  const struct pk_option options[] = {
      {"format", 'f', "FORMAT", "(default: by the output's extension, or table)", .choice = &format,
       .choices = formats},
      {"metric", 0, "METRIC", "(default: self)", .choice = &diff.metric,
       .choices = pk_metric_names},
      {"normalize", 0, NULL, "scale OLD to the total of NEW", .on = &normalizes},
      {"top", 0, "N", "print at most N rows; 0 for all (default: all, or 25 in markdown)",
       .count = &top},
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
  format = format < 0 ? pk_choice_by_extension(common.output, formats) : format;
  top = top == UINT64_MAX && format == PK_DIFF_MARKDOWN ? MARKDOWN_ROWS : top;
  if (normalizes && diff.metric == PK_METRIC_MEAN)
    return pk_error_new("a mean does not depend on the length of a run; leave out --normalize");

  PK_AUTO(pk_output) *output = NULL;
  PK_TRY(pk_output_open(common.output, PK_OUTPUT_TEXT, &output));
  PK_TRY(read_side(profile, 0, old_executable, &old));
  PK_TRY(read_side(profile, 1, new_executable, &new));
  PK_TRY(pk_diff_check(&diff));
  pk_warn_of_estimates(old.has_estimated_stacks ? &old : &new, format >= HTML);
  if (normalizes)
    pk_costs_scale(&old, new.total);
  PK_TRY(format >= HTML ? (format == HTML ? pk_write_html : pk_write_svg)(&new, &old, output)
                        : pk_diff_write(&diff, top ? top : SIZE_MAX, format, output));
  return pk_output_commit(output);
}

int main(int argc, char **argv) { return pk_tool_exit_status(run(argc, argv)); }

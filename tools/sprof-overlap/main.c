#include "profkit/import/wrong_kind.h"
#include "profkit/sprof/format/read.h"
#include "profkit/sprof/report/overlap.h"
#include "profkit/support/table/table.h"

struct pair {
  struct pk_sprof profiles[2];
};

static void pair_cleanup(struct pair *pair) {
  pk_sprof_cleanup(&pair->profiles[0]);
  pk_sprof_cleanup(&pair->profiles[1]);
}

static struct pk_error *run(int argc, char **argv) {
  struct pk_sprof_summary_options summary = PK_SPROF_DEFAULT_SUMMARY;
  struct pk_sprof_read_options read = {.discriminator_pass = PK_SPROF_LAST_PASS,
                                       .skips_callees = true};
  struct pk_sprof_overlap_options overlap = {UINT64_MAX, 0, "", &summary, .format = -1};
  bool ignored;
  const struct pk_option options[] = {
      {"function", 0, "TEXT", "list functions whose name holds this", .text = &overlap.function},
      {"similarity-cutoff", 0, "N", "list functions less similar than N millionths",
       .count = &overlap.similarity_cutoff},
      {"value-cutoff", 0, "N", "list functions of TEST with a count of N or more",
       .count = &overlap.value_cutoff},
      {"format", 0, "FORMAT", "(default: table)", .choice = &overlap.format,
       .choices = pk_report_format_names},
      PK_SPROF_READ_OPTIONS(read),
      PK_SPROF_SUMMARY_OPTIONS(summary),
      {"sample", 0, NULL, "accepted and implied", .on = &ignored},
  };
  const struct pk_command command = {
      .usage = "[options] BASE TEST",
      .summary = "Measures how alike two LLVM sample profiles are.",
      .examples = "  sprof-overlap --similarity-cutoff=800000 last-week.afdo today.afdo\n",
      PK_OPTIONS(options),
      .operands = {2, 2, "give two profiles"},
  };
  PK_AUTO(pk_common_options) common = {0};
  PK_AUTO(pk_sprof_names) names = pk_sprof_names_start();
  PK_AUTO(pair) pair = {{{&names}, {&names}}};
  PK_AUTO(pk_output) *output = NULL;
  PK_TRY(pk_options_parse(&command, argc, argv, &common));
  read.recover = common.recover;
  overlap.format = pk_choose_format(&common, overlap.format, pk_report_format_names);
  if (!common.is_drop_in)
    PK_TRY(pk_sprof_refuse_unused_thresholds(&summary, NULL, "sprof-merge"));
  PK_TRY(pk_sprof_load(common.operands.data, 2, &read, common.threads, pair.profiles));
  if (!common.is_drop_in)
    PK_TRY(pk_sprof_check_read_options(&read, pair.profiles[0].traits.is_flow_sensitive ||
                                                  pair.profiles[1].traits.is_flow_sensitive));
  PK_TRY(pk_open_output(&common, PK_OUTPUT_TEXT, &output));
  PK_TRY(pk_sprof_write_overlap(pair.profiles, common.operands.data, &overlap, output));
  return pk_output_commit(output);
}

int main(int argc, char **argv) { return pk_tool_exit_status(run(argc, argv)); }

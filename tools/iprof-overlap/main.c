#include "profkit/import/wrong_kind.h"
#include "profkit/iprof/drop_in.h"
#include "profkit/iprof/read.h"
#include "profkit/iprof/report.h"
#include "profkit/support/io/pipeline.h"

struct pair {
  const struct pk_common_options *common;
  struct pk_iprof profiles[2];
};

static void pair_cleanup(struct pair *pair) {
  pk_iprof_cleanup(&pair->profiles[0]);
  pk_iprof_cleanup(&pair->profiles[1]);
}

static struct pk_error *load(void *context, struct pk_job *job) {
  struct pair *pair = context;
  return pk_iprof_load(pair->common->operands.data[job->index], pair->common->recover,
                       &pair->profiles[job->index]);
}

static struct pk_error *run(int argc, char **argv, bool *hands_on) {
  struct pk_iprof_overlap_options overlap = {.value_cutoff = UINT64_MAX};
  bool ignored;
  const struct pk_option options[] = {
      {"function", 0, "TEXT", "list functions whose name holds this", .text = &overlap.function},
      {"value-cutoff", 0, "N", "list functions of TEST with a count of N or more",
       .count = &overlap.value_cutoff},
      {"cs", 0, NULL, "use the context-sensitive records of IR profiles",
       .on = &overlap.cs_records},
      {"instr", 0, NULL, "accepted and implied", .on = &ignored},
  };
  const struct pk_command command = {
      .usage = "[options] BASE TEST",
      .summary = "Measures how alike two LLVM instrumentation profiles are.",
      .examples = "  iprof-overlap --function=main last-week.profdata today.profdata\n",
      PK_OPTIONS(options),
      .operands = {2, 2, "give two profiles"},
  };
  PK_AUTO(pk_common_options) common = {0};
  PK_AUTO(pair) pair = {&common};
  PK_AUTO(pk_output) *output = NULL;
  PK_TRY(pk_options_parse(&command, argc, argv, &common));
  if (overlap.function && !*overlap.function)
    overlap.function = NULL;
  // The warnings of --recover must come in order.
  struct pk_error *error = pk_pipeline_run(
      &(struct pk_pipeline){.stages = {{load, common.recover ? PK_IN_ORDER : PK_IN_PARALLEL}},
                            .context = &pair,
                            .job_count = 2,
                            .threads = common.threads});
  *hands_on = pk_iprof_needs_llvm(error) && pk_iprof_can_hand_on(&common, &common.operands);
  PK_TRY(common.is_drop_in ? pk_error_within(error, "error in getting profile count sums") : error);
  PK_TRY(pk_open_output(&common, PK_OUTPUT_TEXT, &output));
  PK_TRY(pk_iprof_write_overlap(pair.profiles, common.operands.data, &overlap, output));
  return pk_output_commit(output);
}

int main(int argc, char **argv) { return pk_iprof_main(run, argc, argv, pk_tool_exit_status); }

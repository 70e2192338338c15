#include "profkit/profile/detect.h"
#include "profkit/rocm/stats.h"
#include "profkit/support/options.h"

static struct pk_error *write_stats(const struct pk_stats *stats, enum pk_report_format format,
                                    struct pk_output *output) {
  if (format == PK_REPORT_CSV)
    return pk_roc_stats_write_csv(stats, output);
  struct pk_table table = pk_stats_table(stats);
  return pk_table_write(&table, (int)format, output);
}

static struct pk_error *report_stats(const char *path, enum pk_report_format format,
                                     const struct pk_common_options *common) {
  PK_AUTO(pk_input) *input = NULL;
  PK_AUTO(pk_output) *output = NULL;
  PK_AUTO(pk_stats) stats = pk_stats_start();
  PK_TRY(pk_input_open(path, common->recover, &input));
  PK_TRY(pk_output_open(common->output, PK_OUTPUT_TEXT, &output));
  PK_TRY(pk_roc_stats_read(input, common->threads, &stats));
  pk_input_report_loss(input);
  pk_stats_rank(&stats);
  PK_TRY(write_stats(&stats, format, output));
  return pk_output_commit(output);
}

static struct pk_error *run(int argc, char **argv) {
  int format = PK_REPORT_TABLE;
  const struct pk_option options[] = {
      {"format", 'f', "FORMAT", "(default: table)", .choice = &format,
       .choices = pk_report_format_names},
  };
  const struct pk_command command = {
      .usage = "stats [options] TRACE.csv",
      .summary = "Prints calls and durations per name for a rocprofv3 API, kernel or copy trace.",
      .examples = "  roc-csv stats 1234_kernel_trace.csv\n"
                  "  roc-csv stats --format=csv 1234_hip_api_trace.csv.gz -o hip_api_stats.csv\n",
      PK_OPTIONS(options),
  };
  PK_AUTO(pk_common_options) common = {0};
  PK_TRY(pk_options_parse(&command, argc, argv, &common));
  if (!common.operands.size || strcmp(common.operands.data[0], "stats") != 0)
    return pk_error_new("name the report first, as in: %s stats TRACE.csv", pk_tool_name());
  if (common.operands.size != 2)
    return pk_error_new("stats takes one trace, or - for standard input");
  return report_stats(common.operands.data[1], (enum pk_report_format)format, &common);
}

int main(int argc, char **argv) { return pk_tool_exit_status(run(argc, argv)); }

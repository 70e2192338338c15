// Writes the chosen reports in gprof's order.
#include "reports.h"

#include "profkit/support/table/table.h"

#include <inttypes.h>

static void pk_gmon_report_cleanup(struct pk_gmon_report *report) {
  free(report->names);
  PK_FOR_EACH (block, report->name_blocks)
    free(*block);
  free((void *)report->name_blocks.data);
  pk_arena_cleanup(&report->reference_memory);
  free(report->by_name);
  free(report->by_calls);
  free((void *)report->references);
  free(report->by_graph_time);
  free(report->graph_numbers);
}

static struct pk_error *write_file_info(struct pk_gmon_report *report) {
  static const char *const kinds[] = {"histogram", "call-graph", "basic-block count"};
  struct pk_buffer *out = &report->output->pending;
  PK_FOR_EACH (file, report->analysis->profile->files) {
    pk_put_format(out, "File `%s' (version %" PRIu32 ") contains:\n", file->path, file->version);
    for (size_t kind = 0; kind < PK_COUNT(kinds); kind++)
      pk_put_format(out, "\t%" PRIu64 " %s record%s\n", file->records[kind], kinds[kind],
                    pk_plural(file->records[kind]));
  }
  report->has_page = true;
  return NULL;
}

struct step {
  unsigned report;
  struct pk_error *(*write)(struct pk_gmon_report *report);
};

struct pk_error *pk_gmon_write_reports(struct pk_gmon_analysis *analysis,
                                       const struct pk_gmon_report_options *options,
                                       struct pk_output *output) {
  PK_AUTO(pk_gmon_report) report = {
      .analysis = analysis,
      .options = options,
      .output = output,
      .rate = analysis->clock.rate,
  };
  pk_gmon_prepare(&report);
  if (options->format != PK_REPORT_TABLE)
    return pk_gmon_write_data(&report);

  const struct step flat = {PK_GMON_FLAT_REPORT, pk_gmon_write_flat};
  const struct step graph = {PK_GMON_GRAPH_REPORT, pk_gmon_write_graph};
  const struct step steps[] = {
      {PK_GMON_FILE_INFO, write_file_info},
      options->traditional ? graph : flat,
      options->traditional ? flat : graph,
      {PK_GMON_GRAPH_REPORT, pk_gmon_write_index},
      {PK_GMON_COUNTS_REPORT, pk_gmon_write_counts},
      {PK_GMON_SOURCE_REPORT, pk_gmon_write_source},
      {PK_GMON_FUNCTION_ORDER, pk_gmon_write_function_order},
      {PK_GMON_FILE_ORDER, pk_gmon_write_file_order},
  };
  for (size_t i = 0; i < PK_COUNT(steps); i++)
    if (options->reports & steps[i].report)
      PK_TRY(steps[i].write(&report));
  return NULL;
}

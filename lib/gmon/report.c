#include "reports.h"

static void pk_gmon_report_cleanup(struct pk_gmon_report *report) {
  free(report->names);
  pk_arena_cleanup(&report->name_memory);
  free(report->by_name);
  free(report->name_ranks);
  free(report->by_graph_time);
  free(report->graph_numbers);
}

struct pk_error *pk_gmon_write_reports(const struct pk_gmon_analysis *analysis,
                                       const struct pk_gmon_report_options *options,
                                       struct pk_output *output) {
  uint32_t rate = analysis->profile->clock.rate;
  PK_AUTO(pk_gmon_report) report = {analysis, options, output, rate ? rate : 1};
  pk_gmon_prepare_names(&report);
  if (options->flat)
    PK_TRY(pk_gmon_write_flat(&report));
  if (!options->graph)
    return NULL;
  pk_put(&output->pending, options->flat ? "\f\n" : "");
  pk_gmon_number_entries(&report);
  PK_TRY(pk_gmon_write_graph(&report));
  pk_put(&output->pending, "\f\n");
  return pk_gmon_write_index(&report);
}

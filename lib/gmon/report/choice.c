// Which reports a profile has the data for.
#include "profkit/gmon/report/report.h"

#include "../read/runtime.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/table/table.h"

struct pk_error *pk_gmon_check_reports(const struct pk_gmon *profile, bool adds_static_calls,
                                       const struct pk_gmon_report_options *options) {
  if (options->reports & PK_GMON_FLAT_REPORT && !profile->histograms.size &&
      options->format == PK_REPORT_TABLE)
    return pk_error_new("gmon.out file is missing histogram");
  if (options->reports & PK_GMON_GRAPH_REPORT && !profile->arcs.size && !adds_static_calls) {
    struct pk_error *error = pk_error_new("gmon.out file is missing call-graph data");
    error->hint = PK_GMON_WHY_NO_ARCS;
    return error;
  }
  if (options->reports & (PK_GMON_COUNTS_REPORT | PK_GMON_SOURCE_REPORT) && !profile->arcs.size &&
      !profile->blocks.size)
    pk_warn("the profile has no arcs, so there are no call counts; " PK_GMON_WHY_NO_ARCS);
  return NULL;
}

// A debug probe samples a program from outside, and never counts calls.
static bool may_have_wanted_arcs(const struct pk_gmon_analysis *analysis) {
  const struct pk_gmon *profile = analysis->profile;
  const struct pk_object *program = analysis->symbols.object;
  return !profile->histograms.size || pk_gmon_find_runtime(program).starts_profiler ||
         pk_gmon_is_from_glibc(&profile->files.data->span, program->word.size);
}

struct pk_error *pk_gmon_choose_reports(const struct pk_gmon_analysis *analysis,
                                        bool adds_static_calls, unsigned turned_off,
                                        struct pk_gmon_report_options *options) {
  const struct pk_gmon *profile = analysis->profile;
  bool has_arcs = profile->arcs.size || adds_static_calls;
  if (!profile->histograms.size && !has_arcs && !profile->blocks.size)
    return pk_error_new("the profile holds neither a histogram nor call-graph data");
  bool has_flat_profile = profile->histograms.size || options->format != PK_REPORT_TABLE;
  unsigned reports =
      (has_flat_profile ? PK_GMON_FLAT_REPORT : 0U) | (has_arcs ? PK_GMON_GRAPH_REPORT : 0U);
  options->reports = (reports ? reports : PK_GMON_COUNTS_REPORT) & ~turned_off;
  if (!has_arcs && !(turned_off & PK_GMON_GRAPH_REPORT) && may_have_wanted_arcs(analysis))
    pk_warn("the profile has no arcs, so there is no call graph; " PK_GMON_WHY_NO_ARCS);
  return NULL;
}

#include "profkit/gmon/advice.h"

#include "profkit/support/diagnostics.h"
#include "profkit/support/table.h"

#include <unistd.h>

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
  return NULL;
}

struct pk_error *pk_gmon_choose_reports(const struct pk_gmon *profile, bool adds_static_calls,
                                        unsigned turned_off,
                                        struct pk_gmon_report_options *options) {
  bool has_arcs = profile->arcs.size || adds_static_calls;
  if (!profile->histograms.size && !has_arcs && !profile->blocks.size)
    return pk_error_new("the profile holds neither a histogram nor call-graph data");
  bool has_flat_profile = profile->histograms.size || options->format != PK_REPORT_TABLE;
  unsigned reports =
      (has_flat_profile ? PK_GMON_FLAT_REPORT : 0U) | (has_arcs ? PK_GMON_GRAPH_REPORT : 0U);
  options->reports = (reports ? reports : PK_GMON_COUNTS_REPORT) & ~turned_off;
  if (!has_arcs && !(turned_off & PK_GMON_GRAPH_REPORT))
    pk_warn("the profile has no arcs, so there is no call graph; " PK_GMON_WHY_NO_ARCS);
  return NULL;
}

const char *pk_gmon_why_missing(const char *path, const struct pk_object *program) {
  if (strcmp(path, "-") == 0 || access(path, F_OK) == 0)
    return NULL;
  return pk_gmon_is_linked_for_profiling(program)
             ? "a program writes gmon.out into its working folder, and only if it ends through "
               "exit or by returning from main"
             : "the program was not linked with -pg, so it writes no profile";
}

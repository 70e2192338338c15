#include "profkit/gmon/advice.h"

#include "profkit/support/diagnostics.h"
#include "profkit/support/table.h"

#include <inttypes.h>
#include <unistd.h>

enum { FEW_SAMPLES = 5 };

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

static double count_unnamed_samples(const struct pk_gmon_analysis *analysis) {
  double samples = 0;
  for (size_t row = analysis->symbols.sorted_count; row < analysis->symbols.size; row++)
    if (!strstr(analysis->symbols.data[row].name, "plt"))
      samples += analysis->nodes.data[row].time;
  return samples;
}

void pk_gmon_explain_gaps(const struct pk_gmon_analysis *analysis) {
  struct pk_gmon_strays strays = analysis->strays;
  const struct pk_gmon *profile = analysis->profile;
  if (!profile->histograms.size)
    pk_warn("the profile has no histogram, so all times are 0");
  else if (strays.all_samples < FEW_SAMPLES)
    pk_warn("the profile has %" PRIu64
            " sample%s: the run was too short to measure, or spent its time "
            "waiting or in shared libraries",
            strays.all_samples, pk_plural(strays.all_samples));
  double unnamed = count_unnamed_samples(analysis);
  if (unnamed > 0)
    pk_warn("%.0f of %" PRIu64
            " samples are outside any symbol, and are shown under their section's name; "
            "were local symbols stripped?",
            unnamed, strays.all_samples);
  if (strays.samples || strays.arcs)
    pk_warn("%" PRIu64 " of %" PRIu64 " samples and %" PRIu64
            " of %zu arcs lie outside the code of %s and have no symbol",
            strays.samples, strays.all_samples, strays.arcs, analysis->profile->arcs.size,
            analysis->symbols.object->input->name);
}

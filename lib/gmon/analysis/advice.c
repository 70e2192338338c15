#include "profkit/gmon/analysis/advice.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/table/table.h"
#include "steps.h"

#include <inttypes.h>
#include <unistd.h>

enum { FEW_SAMPLES = 5, NOTABLE_PERCENTAGE = 5 };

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
  return !profile->histograms.size || pk_gmon_find_landmarks(program).starts_profiler ||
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

const char *pk_gmon_why_missing(const char *path, const struct pk_object *program) {
  if (strcmp(path, "-") == 0 || access(path, F_OK) == 0)
    return NULL;
  return program->is_stripped || pk_gmon_find_landmarks(program).has_mcount
             ? "a program writes gmon.out into its working folder, and only if it ends through "
               "exit or by returning from main"
             : "the program was not linked with -pg, so it writes no profile";
}

static double count_unnamed_samples(const struct pk_gmon_analysis *analysis) {
  double samples = 0;
  for (size_t row = analysis->symbols.sorted_count; row < analysis->symbols.size; row++)
    if (!analysis->symbols.data[row].is_joint && !strstr(analysis->symbols.data[row].name, "plt"))
      samples += analysis->nodes.data[row].time;
  return samples;
}

static void explain_bins(const struct pk_gmon_analysis *analysis) {
  struct pk_gmon_blur blur = analysis->blur;
  uint64_t all = analysis->strays.all_samples;
  const char *rows = analysis->symbols.by_line ? "source lines" : "functions";
  if (blur.joint_samples)
    pk_warn("a bin covers %" PRIu64 " bytes; %" PRIu64 " of %" PRIu64
            " samples lie in bins that %" PRIu64
            " %s share, and are shown in rows that name those together; record with a narrower "
            "range or more bins",
            blur.joint_width, blur.joint_samples, all, blur.joint_symbols, rows);
  if (100 * blur.divided_samples > NOTABLE_PERCENTAGE * all)
    pk_warn("a bin covers %" PRIu64 " bytes; %" PRIu64 " of %" PRIu64
            " samples lie in bins that two %s share, and are estimated by the bytes that each has "
            "there; record with a narrower range or more bins",
            blur.divided_width, blur.divided_samples, all, rows);
  if (analysis->full_bins)
    pk_warn("the count of %" PRIu64 " bin%s may have stopped at 65535, the most that a bin holds, "
            "so the hottest code may have too little time; record shorter runs and give them all",
            analysis->full_bins, pk_plural(analysis->full_bins));
}

void pk_gmon_explain_gaps(const struct pk_gmon_analysis *analysis) {
  struct pk_gmon_strays strays = analysis->strays;
  const struct pk_gmon *profile = analysis->profile;
  if (!profile->histograms.size)
    pk_warn("the profile has no histogram, so all times are 0");
  else if (analysis->clock.lacks_rate)
    pk_warn("the histogram's sampling rate is 0, so times are counted in samples; for seconds, the "
            "profiler must write its rate");
  else if (strays.all_samples < FEW_SAMPLES)
    pk_warn("the profile has %" PRIu64
            " sample%s: the run was too short to measure, or spent its time "
            "waiting or in shared libraries",
            strays.all_samples, pk_plural(strays.all_samples));
  explain_bins(analysis);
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

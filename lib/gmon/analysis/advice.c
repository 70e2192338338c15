#include "profkit/gmon/analysis/advice.h"

#include "../read/runtime.h"
#include "profkit/support/base/diagnostics.h"

#include <inttypes.h>
#include <unistd.h>

enum { FEW_SAMPLES = 5, NOTABLE_PERCENTAGE = 5 };

const char *pk_gmon_why_missing(const char *path, const struct pk_object *program) {
  if (strcmp(path, "-") == 0 || access(path, F_OK) == 0)
    return NULL;
  return program->is_stripped || pk_gmon_find_runtime(program).has_mcount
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
  struct pk_gmon_shared_bins shared = analysis->shared_bins;
  uint64_t all = analysis->sample_count;
  const char *rows = analysis->symbols.by_line ? "source lines" : "functions";
  if (shared.joint_samples)
    pk_warn("a bin covers %" PRIu64 " bytes; %" PRIu64 " of %" PRIu64
            " samples lie in bins that %" PRIu64
            " %s share, and are shown in rows that name those together; record with a narrower "
            "range or more bins",
            shared.joint_width, shared.joint_samples, all, shared.joint_symbols, rows);
  if (100 * shared.divided_samples > NOTABLE_PERCENTAGE * all)
    pk_warn("a bin covers %" PRIu64 " bytes; %" PRIu64 " of %" PRIu64
            " samples lie in bins that two %s share, and are estimated by the bytes that each has "
            "there; record with a narrower range or more bins",
            shared.divided_width, shared.divided_samples, all, rows);
  if (analysis->full_bins)
    pk_warn("the count of %" PRIu64 " bin%s may have stopped at 65535, the most that a bin holds, "
            "so the hottest code may have too little time; record shorter runs and give them all",
            analysis->full_bins, pk_plural(analysis->full_bins));
}

void pk_gmon_explain_gaps(const struct pk_gmon_analysis *analysis) {
  struct pk_gmon_outside outside = analysis->outside;
  const struct pk_gmon *profile = analysis->profile;
  if (!profile->histograms.size)
    pk_warn("the profile has no histogram, so all times are 0");
  else if (analysis->clock.lacks_rate)
    pk_warn("the histogram's sampling rate is 0, so times are counted in samples; for seconds, the "
            "profiler must write its rate");
  else if (analysis->sample_count < FEW_SAMPLES)
    pk_warn("the profile has %" PRIu64
            " sample%s: the run was too short to measure, or spent its time "
            "waiting or in shared libraries",
            analysis->sample_count, pk_plural(analysis->sample_count));
  explain_bins(analysis);
  double unnamed = count_unnamed_samples(analysis);
  if (unnamed > 0)
    pk_warn("%.0f of %" PRIu64
            " samples are outside any symbol, and are shown under their section's name; "
            "were local symbols stripped?",
            unnamed, analysis->sample_count);
  if (outside.samples || outside.arcs)
    pk_warn("%" PRIu64 " of %" PRIu64 " samples and %" PRIu64
            " of %zu arcs lie outside the code of %s and have no symbol",
            outside.samples, analysis->sample_count, outside.arcs, analysis->profile->arcs.size,
            analysis->symbols.object->input->name);
}

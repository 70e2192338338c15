// GNU gprof refuses histograms that overlap unless their ranges are equal. For a sum that it can
// read, those with bins of one width on one grid are widened to a common range, one for each rate.
// Memory: the widened histograms, which are at most 64 times as large as their parts.
#ifndef PROFKIT_LIB_GMON_REPORT_REGROUP_H
#define PROFKIT_LIB_GMON_REPORT_REGROUP_H

#include "profkit/gmon/read/profile.h"

struct pk_gmon_regrouped {
  struct pk_gmon_histogram_vector histograms; // some borrow the profile's bins
  struct pk_arena memory;
};

struct pk_gmon_regrouped pk_gmon_regroup(const struct pk_gmon *profile);
void pk_gmon_regrouped_cleanup(struct pk_gmon_regrouped *regrouped);

#endif

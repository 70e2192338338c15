// gprof data in the shared model. Its stacks are estimated from the call counts.
#ifndef PROFKIT_GMON_ANALYSIS_COSTS_H
#define PROFKIT_GMON_ANALYSIS_COSTS_H

#include "profkit/gmon/analysis/analysis.h"
#include "profkit/model/profile.h"

// For an analysis whose time has not been propagated. Its repeated arcs are merged.
struct pk_error *pk_gmon_add_to_profile(struct pk_gmon_analysis *analysis, unsigned threads,
                                        struct pk_profile *profile);

#endif

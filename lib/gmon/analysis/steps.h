// The steps of an analysis, in the order in which they run. Each fills its own fields of the
// analysis, and keeps no memory of its own.
#ifndef PROFKIT_LIB_GMON_ANALYSIS_STEPS_H
#define PROFKIT_LIB_GMON_ANALYSIS_STEPS_H

#include "../read/runtime.h"
#include "profkit/gmon/analysis/analysis.h"

// Fills the call graph. This step and the next may add rows to the symbols.
void pk_gmon_assign_arcs(struct pk_gmon_analysis *analysis, bool adds_static_calls);
// Sets the clock, and the symbols' own times.
void pk_gmon_assign_samples(struct pk_gmon_analysis *analysis);

// How many arcs end inside the code, but where no function calls mcount.
size_t pk_gmon_count_misplaced_arcs(const struct pk_gmon_analysis *analysis,
                                    const struct pk_gmon_runtime *runtime);

#endif

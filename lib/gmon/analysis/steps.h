// The steps of an analysis, in order.
#ifndef PROFKIT_LIB_GMON_ANALYSIS_STEPS_H
#define PROFKIT_LIB_GMON_ANALYSIS_STEPS_H

#include "../read/landmarks.h"
#include "profkit/gmon/analysis/analysis.h"

// Fills the graph. This step and the next may add rows to the symbols.
void pk_gmon_assign_arcs(struct pk_gmon_analysis *analysis, bool adds_static_calls);
// Sets the clock, and the symbols' own times.
void pk_gmon_assign_samples(struct pk_gmon_analysis *analysis);

// Whether the histogram has just as many bins as glibc gives its range.
bool pk_gmon_is_from_glibc(const struct pk_gmon_histogram *histogram, unsigned word_size);

// How many arcs end inside the code, but where no function calls mcount.
size_t pk_gmon_count_misplaced_arcs(const struct pk_gmon_analysis *analysis,
                                    const struct pk_gmon_landmarks *marks);

#endif

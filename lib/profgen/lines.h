// A line-based profile without contexts. A line ran as often as its most frequent instruction, and
// a frame's total weighs each instruction by its length.
// Memory: the ranges, and the frames and lines of the sampled functions.
#ifndef PROFKIT_LIB_PROFGEN_LINES_H
#define PROFKIT_LIB_PROFGEN_LINES_H

#include "context/counters.h"

// `profile` starts empty but for its names.
void pk_generate_from_lines(struct pk_context_counters *counters, struct pk_sprof *profile);

#endif

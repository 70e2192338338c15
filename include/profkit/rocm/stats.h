// Per-name statistics of a trace.
#ifndef PROFKIT_ROCM_STATS_H
#define PROFKIT_ROCM_STATS_H

#include "profkit/model/stats.h"
#include "profkit/support/input.h"

// Adds every row of the trace.
struct pk_error *pk_roc_stats_read(struct pk_input *input, unsigned threads,
                                   struct pk_stats *stats);

// Ranked statistics as rocprofv3's own *_stats.csv.
struct pk_error *pk_roc_stats_write_csv(const struct pk_stats *stats, struct pk_output *output);

#endif

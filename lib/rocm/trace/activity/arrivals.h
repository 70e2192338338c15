// Which rank comes last to each collective, and how long the others wait for it.
//
// A rank's collective kernels of one name and process group form a series, whose i-th is the same
// collective on every rank. Where ranks were recorded for different periods, kernels are matched by
// running at the same time instead. Ranks leave a collective together, so the ends of their kernels
// show how far their clocks are apart. Memory: 16 bytes for each collective kernel.
#ifndef PROFKIT_LIB_ROCM_TRACE_ACTIVITY_ARRIVALS_H
#define PROFKIT_LIB_ROCM_TRACE_ACTIVITY_ARRIVALS_H

#include "../runs.h"
#include "../state.h"

struct pk_roc_arrival_totals {
  uint64_t matched;       // the collectives that were found on other ranks too
  uint64_t last_arrivals; // those of them that another rank reached earlier, and none later
  pk_u128 wait;
};

struct pk_roc_series {
  uint32_t operation; // stands for the name and the group
  uint32_t name, process;
  struct pk_roc_spans kernels; // starts and ends
  struct pk_roc_arrival_totals totals;
};

// All zeros is empty.
struct pk_roc_arrivals {
  struct pk_idmap operations, series_ids;
  PK_VECTOR(struct pk_roc_series) series;
  PK_VECTOR(struct pk_roc_arrival_totals) by_process;
  uint64_t unmatched;         // kernels
  uint64_t ranks, world_size; // that have collectives, and that the job had; 0 if it does not say
  uint64_t largest_offset;    // between two clocks, which was allowed for
};

// For a collective kernel that was read with PK_ROC_EVERYTHING.
void pk_roc_arrivals_add(struct pk_roc_arrivals *arrivals, const struct pk_roc_event *kernel);
// After the last of them: fills in the totals, for every process of the trace. The runs are
// settled.
void pk_roc_arrivals_match(struct pk_roc_arrivals *arrivals, const struct pk_roc_trace *trace,
                           const struct pk_roc_runs *runs);
void pk_roc_arrivals_cleanup(struct pk_roc_arrivals *arrivals);

// The process that came last to more than half of its collectives, and most often, or PK_NO_ID.
uint32_t pk_roc_find_straggler(const struct pk_roc_arrivals *arrivals);

#endif

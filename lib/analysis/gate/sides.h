// The runs on one side of the gate, and what must be equal for two runs to be compared.
// Memory: the costs of each input.
#ifndef PROFKIT_LIB_ANALYSIS_GATE_SIDES_H
#define PROFKIT_LIB_ANALYSIS_GATE_SIDES_H

#include "profkit/model/metric.h"
#include "profkit/support/base/significance.h"

// All zeros has no runs.
struct pk_side {
  struct pk_costs *data; // of the inputs, with PK_COSTS_RUNS
  size_t size, capacity;
  size_t run_count;
  // Only functions with a self cost count. Statistics lack the ranges and API calls that lie above
  // a trace's kernels.
  bool is_held_to_statistics;
};

struct pk_error *pk_side_add(struct pk_side *side, const struct pk_profile *profile,
                             unsigned threads);
void pk_side_cleanup(struct pk_side *side);

// A line that names the inputs, counts the runs, and gives their average total.
void pk_put_side(struct pk_buffer *out, const struct pk_side *side);

// Fails if the input is known to lack the very work that it is to measure.
struct pk_error *pk_check_complete(const struct pk_costs *input);
// Fails if the two differ in event, clock, recorder or number of ranks.
struct pk_error *pk_check_alike(const struct pk_costs *input, const struct pk_costs *other);
// Fails if the metric grows with the steps of a GPU trace, and the two have not as many.
struct pk_error *pk_check_steps(int metric, const struct pk_costs *input,
                                const struct pk_costs *other);

// ROCm's statistics have one subject, such as kernels, and do not say how much was recorded.
bool pk_side_is_statistics(const struct pk_side *side);
// For those and for GPU counters, which may cover only some dispatches: fails if the metric grows
// with the calls, and the new side has fewer of nearly everything.
struct pk_error *pk_check_call_counts(int metric, const struct pk_side *old,
                                      const struct pk_side *new);

enum { PK_LEAST_FIGURES = 6 };

// One figure over the runs of a side. A figure per call leaves out the runs without a call.
struct pk_figures {
  struct pk_sample values;
  double least[PK_LEAST_FIGURES]; // ascending, as far as there are runs
  double greatest;
  bool is_present, is_estimate, is_lower_bound;
};

// PK_NO_ID is the whole, which has no figures per call.
struct pk_figures pk_side_figures(const struct pk_side *side, int metric, uint32_t function);

static inline double pk_side_mean(const struct pk_side *side, int metric, uint32_t function) {
  return pk_side_figures(side, metric, function).values.mean;
}

#endif

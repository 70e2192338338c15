// Runs against a baseline: each function that is large enough to matter, and the whole.
#ifndef PROFKIT_LIB_ANALYSIS_GATE_COMPARISON_H
#define PROFKIT_LIB_ANALYSIS_GATE_COMPARISON_H

#include "amounts.h"
#include "arc_changes.h"
#include "verdicts.h"

struct pk_comparison {
  int metric;
  double max_increase; // in percent
  struct pk_amount floor;
  double alpha;
  bool is_repeated; // as runs are added, which gives noise a further chance each time
};

struct pk_error *pk_comparison_start(struct pk_comparison *comparison,
                                     const struct pk_gate_options *options);

// Fills `arcs` if it needs them.
struct pk_error *pk_comparison_judge(const struct pk_comparison *comparison,
                                     const struct pk_side *old, const struct pk_side *new,
                                     struct pk_arc_changes *arcs, struct pk_verdicts *verdicts);

#endif

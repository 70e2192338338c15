// Through which recorded stacks a function's cost comes, on the two sides of the gate.
// Memory: 20 bytes for each node of both.
#ifndef PROFKIT_LIB_ANALYSIS_GATE_STACK_CHANGES_H
#define PROFKIT_LIB_ANALYSIS_GATE_STACK_CHANGES_H

#include "profkit/support/base/sort.h"
#include "sides.h"
#include "verdicts.h"

struct pk_stack_input {
  const struct pk_costs *costs;
  double weight;     // of one of its runs in its side's average; negative for the baseline
  uint32_t *callers; // by node: the nearest one above it that has another function, or PK_NO_ID
};

// All zeros has not been filled yet.
struct pk_stack_changes {
  PK_VECTOR(struct pk_stack_input) inputs;
  PK_VECTOR(struct pk_keyed) nodes; // a function, and the pk_pair of an input and a node; sorted
};

// Does nothing the second time. `old` may have no runs.
void pk_stack_changes_fill(struct pk_stack_changes *stacks, const struct pk_side *old,
                           const struct pk_side *new);
void pk_stack_changes_cleanup(struct pk_stack_changes *stacks);

// Appends the verdict's function and then its callers, up to `limit` in all. Each is the caller
// through which the path so far rose most, or for a budget costs most, so the path is the end of a
// stack of the new side. A function that calls itself stands once.
void pk_find_rising_stack(const struct pk_stack_changes *stacks, const struct pk_verdict *verdict,
                          size_t limit, struct pk_id_vector *path);

#endif

// Adds up overlapping ranges of code, by a sweep over their ends. Sums saturate. All zeros is
// empty. Memory: a few numbers for each range.
#ifndef PROFKIT_LIB_PROFGEN_CONTEXT_SWEEP_H
#define PROFKIT_LIB_PROFGEN_CONTEXT_SWEEP_H

#include "../code.h"
#include "tally.h"

struct pk_counted_range {
  struct pk_code_range range;
  uint64_t count;
};

struct pk_range_sweep {
  PK_VECTOR(struct pk_counted_range) ranges, pieces;
  PK_VECTOR(struct pk_keyed) ends; // twice a range's index, plus one at its end
};

void pk_range_sweep_cleanup(struct pk_range_sweep *sweep);

// Appends the span to the ranges. Returns false instead if it is a branch or makes no sense.
bool pk_range_sweep_add(struct pk_range_sweep *sweep, const struct pk_span *span, uint64_t count);

// Uses up the ranges. The pieces then cover the same code, in order and without overlap.
void pk_range_sweep_run(struct pk_range_sweep *sweep);

#endif

// Virtual unwinding. A sample has the stack only for its newest branch; undoing the calls and
// returns among its branches gives the stack for each older one, and for the ranges between them.
// One thread at a time may use it.
// Memory: the distinct stacks, the ranges and branches of each, and a hash of each distinct sample.
#ifndef PROFKIT_LIB_PROFGEN_CONTEXT_UNWINDER_H
#define PROFKIT_LIB_PROFGEN_CONTEXT_UNWINDER_H

#include "counters.h"

struct pk_taken_branch {
  uint64_t from, to;
};

// Each address is that of an instruction, or PK_EXTERNAL_ADDRESS.
struct pk_stack_sample {
  const uint64_t *callers; // the calls that led to the newest branch's target, innermost first
  size_t caller_count;
  const struct pk_taken_branch *branches; // newest first
  size_t branch_count;
  uint64_t repeats;
};

struct pk_unwinder;

struct pk_unwinder *pk_unwinder_new(struct pk_code *code);
void pk_unwinder_free(struct pk_unwinder *unwinder);

void pk_unwinder_add(struct pk_unwinder *unwinder, const struct pk_stack_sample *sample);

// How many distinct samples were added.
size_t pk_unwinder_count_samples(const struct pk_unwinder *unwinder);

// Moves the counts to their contexts, and warns of the stacks that did not fit their branches.
void pk_unwinder_finish(struct pk_unwinder *unwinder, struct pk_context_counters *counters);

#endif

// Counts by the stack of calls that they ran under, and the step from those to counts by context.
// All zeros is empty. Memory: the distinct stacks, and the ranges and branches of each.
#ifndef PROFKIT_LIB_PROFGEN_CONTEXT_STACKS_H
#define PROFKIT_LIB_PROFGEN_CONTEXT_STACKS_H

#include "counters.h"

enum { PK_EMPTY_STACK = 0 };

struct pk_stack_counts {
  struct pk_idmap calls; // addresses
  // Pairs of a stack and an id in `calls`, which is pushed on it. A stack is an id here plus one.
  struct pk_idmap stacks;
  struct pk_tally tally; // by stack
};

void pk_stack_counts_cleanup(struct pk_stack_counts *counts);

static inline uint32_t pk_stack_push(struct pk_stack_counts *counts, uint32_t stack,
                                     uint64_t call) {
  uint32_t id = pk_idmap_intern(&counts->calls, call);
  return pk_idmap_intern(&counts->stacks, pk_pair(stack, id)) + 1;
}

// Neither takes the empty stack.
static inline uint32_t pk_stack_pop(const struct pk_stack_counts *counts, uint32_t stack) {
  return (uint32_t)(counts->stacks.keys.data[stack - 1] >> 32);
}

static inline uint64_t pk_stack_top(const struct pk_stack_counts *counts, uint32_t stack) {
  return counts->calls.keys.data[(uint32_t)counts->stacks.keys.data[stack - 1]];
}

// A context has only the part of a stack after its last call from outside the program.
void pk_count_by_context(struct pk_stack_counts *counts, struct pk_context_counters *counters);

#endif

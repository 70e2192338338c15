// A tail call leaves no frame on the stack. Where the sampled branches allow only one way from a
// call to the function that follows it on a stack, the jumps on that way are the missing frames.
// Functions are small numbers. Memory: the distinct calls and jumps, and the questions asked.
#ifndef PROFKIT_LIB_PROFGEN_CONTEXT_TAIL_CALLS_H
#define PROFKIT_LIB_PROFGEN_CONTEXT_TAIL_CALLS_H

#include "profkit/support/base/vectors.h"

struct pk_tail_calls;

// A way has at most `most_jumps`.
struct pk_tail_calls *pk_tail_calls_new(size_t most_jumps);
void pk_tail_calls_free(struct pk_tail_calls *calls);

// Repeats do no harm. All must be added before the first question.
void pk_tail_calls_add_call(struct pk_tail_calls *calls, uint64_t address, uint32_t callee);
void pk_tail_calls_add_jump(struct pk_tail_calls *calls, uint64_t address, uint32_t from,
                            uint32_t to);

// Appends the addresses of the jumps between a call and a function, if there is exactly one way and
// the call never reached the function directly.
void pk_tail_calls_infer(struct pk_tail_calls *calls, uint64_t call_address, uint32_t function,
                         struct pk_u64_vector *stack);

#endif

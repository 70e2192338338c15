// Shortens calling contexts, so that a recursive program has few of them. A context is a list of
// numbers, outermost first, which stand for call sites. It needs no memory of its own.
#ifndef PROFKIT_LIB_PROFGEN_CONTEXT_RECURSION_H
#define PROFKIT_LIB_PROFGEN_CONTEXT_RECURSION_H

#include "profkit/support/base/vectors.h"

// Deletes each run of up to `longest_cycle` calls that repeats the run before it, the short ones
// first, so that `a a b c b c d` becomes `a b c d`. Then it keeps the innermost `depth` calls.
void pk_shorten_context(struct pk_u64_vector *calls, size_t longest_cycle, size_t depth);

#endif

// The pre-inliner's queue of calls. All zeros is empty. Memory: the calls in it.
#ifndef PROFKIT_LIB_PROFGEN_CONTEXT_CANDIDATES_H
#define PROFKIT_LIB_PROFGEN_CONTEXT_CANDIDATES_H

#include "profkit/support/base/vectors.h"

struct pk_inline_candidate {
  uint32_t context, size;
  uint64_t weight, name_hash;
};

PK_DEFINE_VECTOR(pk_inline_candidates, struct pk_inline_candidate)

void pk_push_candidate(struct pk_inline_candidates *queue, struct pk_inline_candidate candidate);
// Those of size 0 come first. Then it goes by higher weight, smaller size and higher hash.
struct pk_inline_candidate pk_pop_candidate(struct pk_inline_candidates *queue);

#endif

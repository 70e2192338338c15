// How many bytes of code a function has, by the chain of calls that it is inlined through. The
// bytes of its own inlinees do not count. Memory: the suffixes of the distinct chains.
#ifndef PROFKIT_LIB_PROFGEN_CONTEXT_SIZES_H
#define PROFKIT_LIB_PROFGEN_CONTEXT_SIZES_H

#include "../code.h"
#include "probes.h"
#include "tree.h"

struct pk_code_size {
  uint32_t bytes;
  bool is_known;
};

struct pk_code_sizes {
  // Upside down: the top level has the innermost functions, and a node's children are its callers.
  struct pk_context_tree chains;
  PK_VECTOR(struct pk_code_size) by_chain;
};

static inline void pk_code_sizes_cleanup(struct pk_code_sizes *sizes) {
  pk_context_tree_cleanup(&sizes->chains);
  free(sizes->by_chain.data);
}

void pk_code_sizes_add_function(struct pk_code_sizes *sizes, struct pk_code *code,
                                uint32_t function);
// An inlinee that has probes and no code is known to have size 0.
void pk_code_sizes_add_probes(struct pk_code_sizes *sizes, const struct pk_pseudo_probes *probes);

// The size for the longest suffix of the context that has one, or else for some longer chain that
// ends the same way, or else 0.
uint32_t pk_code_sizes_find(struct pk_code_sizes *sizes, const struct pk_context_tree *contexts,
                            uint32_t context);

#endif

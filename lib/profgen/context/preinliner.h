// Decides for the whole program which contexts the compiler should inline, and adds all others to
// their functions' top-level contexts. The compiler cannot do that itself, as it sees one module at
// a time. Memory: a few numbers for each context.
#ifndef PROFKIT_LIB_PROFGEN_CONTEXT_PREINLINER_H
#define PROFKIT_LIB_PROFGEN_CONTEXT_PREINLINER_H

#include "profkit/profgen/context_options.h"
#include "sizes.h"

// A call is cold up to the first count, and as hot as can be from the second.
struct pk_hotness_scale {
  uint64_t cold, hottest;
};

// Without `sizes`, a context's size is its number of lines.
void pk_preinline(struct pk_context_tree *tree, struct pk_code_sizes *sizes,
                  struct pk_hotness_scale scale, const struct pk_preinliner_options *options);

#endif

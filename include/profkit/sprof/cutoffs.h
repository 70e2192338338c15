// The distribution of a profile's body counts, from which compilers take what is hot. Its size is
// fixed.
#ifndef PROFKIT_SPROF_CUTOFFS_H
#define PROFKIT_SPROF_CUTOFFS_H

#include <stddef.h>
#include <stdint.h>

enum { PK_SPROF_MAX_CUTOFFS = 32, PK_SPROF_CUTOFF_SCALE = 1000000 };

// The largest `counts` counts, none below `min_count`, make up `cutoff` millionths of the sum.
struct pk_sprof_cutoff {
  uint64_t cutoff, min_count, counts;
};

struct pk_sprof_summary {
  uint64_t sum, max_count, max_head, counts, functions;
  size_t cutoff_count; // 0 if there is no summary
  struct pk_sprof_cutoff cutoffs[PK_SPROF_MAX_CUTOFFS];
};

#endif

// The distribution of a profile's body counts, from which compilers take what is hot.
#ifndef PROFKIT_SPROF_SUMMARY_H
#define PROFKIT_SPROF_SUMMARY_H

#include "profkit/sprof/profile.h"

enum { PK_SPROF_CUTOFFS = 16, PK_SPROF_CUTOFF_SCALE = 1000000 };

// The largest `counts` counts, none below `min_count`, make up `cutoff` millionths of the sum.
struct pk_sprof_cutoff {
  uint64_t cutoff, min_count, counts;
};

struct pk_sprof_summary {
  uint64_t sum, max_count, max_head, counts, functions;
  struct pk_sprof_cutoff cutoffs[PK_SPROF_CUTOFFS];
};

// The contexts of one function are added up first.
struct pk_sprof_summary pk_sprof_summarize(const struct pk_sprof *profile,
                                           const struct pk_sprof_frames *frames);

#endif

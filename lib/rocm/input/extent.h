// The lowest and the highest of some times or ids.
#ifndef PROFKIT_LIB_ROCM_INPUT_EXTENT_H
#define PROFKIT_LIB_ROCM_INPUT_EXTENT_H

#include "profkit/support/base/memory.h"

// Empty if `first` is above `last`.
struct pk_roc_extent {
  uint64_t first, last;
};

#define PK_ROC_NO_EXTENT ((struct pk_roc_extent){UINT64_MAX, 0})

static inline bool pk_roc_is_empty(struct pk_roc_extent extent) {
  return extent.first > extent.last;
}

static inline void pk_roc_extend(struct pk_roc_extent *extent, struct pk_roc_extent other) {
  extent->first = PK_MIN(extent->first, other.first);
  extent->last = PK_MAX(extent->last, other.last);
}

// 0 if they overlap, or one of them is empty.
static inline uint64_t pk_roc_distance(struct pk_roc_extent a, struct pk_roc_extent b) {
  uint64_t start = PK_MAX(a.first, b.first), end = PK_MIN(a.last, b.last);
  return pk_roc_is_empty(a) || pk_roc_is_empty(b) || start < end ? 0 : start - end;
}

// By more than a point. An empty one overlaps nothing.
static inline bool pk_roc_overlap(struct pk_roc_extent a, struct pk_roc_extent b) {
  return a.first < b.last && b.first < a.last;
}

#endif

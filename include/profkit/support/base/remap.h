// From the ids of one numbering to those of another, where the first are small and dense. For any
// other keys there is pk_idmap. All zeros maps nothing. Memory: the largest id that is mapped.
#ifndef PROFKIT_SUPPORT_BASE_REMAP_H
#define PROFKIT_SUPPORT_BASE_REMAP_H

#include "profkit/support/base/idmap.h"

struct pk_remap {
  PK_VECTOR(uint32_t) ids_plus_one;
};

static inline void pk_remap_cleanup(struct pk_remap *remap) { free(remap->ids_plus_one.data); }

// PK_NO_ID unless the id has been set.
static inline uint32_t pk_remap_get(const struct pk_remap *remap, uint32_t from) {
  return from < remap->ids_plus_one.size ? remap->ids_plus_one.data[from] - 1 : PK_NO_ID;
}

// Returns `to`.
static inline uint32_t pk_remap_set(struct pk_remap *remap, uint32_t from, uint32_t to) {
  PK_GROW_TO(remap->ids_plus_one, from);
  remap->ids_plus_one.data[from] = to + 1;
  return to;
}

#endif

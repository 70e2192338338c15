// Sums by a 64-bit key. All zeros is empty. Memory: the distinct keys.
#ifndef PROFKIT_LIB_PROFGEN_INPUT_COUNTS_H
#define PROFKIT_LIB_PROFGEN_INPUT_COUNTS_H

#include "profkit/support/base/idmap.h"
#include "profkit/support/base/number.h"
#include "profkit/support/base/vectors.h"

struct pk_counts {
  struct pk_idmap keys;
  struct pk_u64_vector counts; // by id in `keys`
};

static inline void pk_counts_cleanup(struct pk_counts *counts) {
  pk_idmap_cleanup(&counts->keys);
  pk_u64_vector_cleanup(&counts->counts);
}

static inline void pk_counts_add(struct pk_counts *counts, uint64_t key, uint64_t count) {
  uint32_t id = pk_idmap_intern(&counts->keys, key);
  PK_GROW_TO(counts->counts, id);
  counts->counts.data[id] = pk_add_capped(counts->counts.data[id], count);
}

static inline uint64_t pk_counts_get(const struct pk_counts *counts, uint64_t key) {
  uint32_t id = pk_idmap_find(&counts->keys, key);
  return id == PK_NO_ID ? 0 : counts->counts.data[id];
}

#endif

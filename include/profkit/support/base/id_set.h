// A set of numbers that mostly lie close together, so that 64 share an entry.
#ifndef PROFKIT_SUPPORT_BASE_ID_SET_H
#define PROFKIT_SUPPORT_BASE_ID_SET_H

#include "profkit/support/base/idmap.h"

// All zeros is empty.
struct pk_id_set {
  struct pk_idmap blocks;
  PK_VECTOR(uint64_t) bits;
};

static inline void pk_id_set_add(struct pk_id_set *set, uint64_t id) {
  uint32_t block = pk_idmap_intern(&set->blocks, id / 64);
  PK_GROW_TO(set->bits, block);
  set->bits.data[block] |= UINT64_C(1) << id % 64;
}

static inline bool pk_id_set_has(const struct pk_id_set *set, uint64_t id) {
  uint32_t block = pk_idmap_find(&set->blocks, id / 64);
  return block != PK_NO_ID && set->bits.data[block] >> id % 64 & 1;
}

static inline void pk_id_set_cleanup(struct pk_id_set *set) {
  pk_idmap_cleanup(&set->blocks);
  free(set->bits.data);
  *set = (struct pk_id_set){0};
}

#endif

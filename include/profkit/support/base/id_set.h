// A set of numbers that mostly lie close together, so that 64 share an entry.
#ifndef PROFKIT_SUPPORT_BASE_ID_SET_H
#define PROFKIT_SUPPORT_BASE_ID_SET_H

#include "profkit/support/base/idmap.h"

// All zeros is empty.
struct pk_id_set {
  struct pk_idmap blocks;
  PK_VECTOR(uint64_t) bits;
  uint32_t recent; // the block that was used last
};

static inline bool pk_id_set_is_recent(const struct pk_id_set *set, uint64_t id) {
  return set->recent < set->blocks.keys.size && set->blocks.keys.data[set->recent] == id / 64;
}

static inline void pk_id_set_add(struct pk_id_set *set, uint64_t id) {
  if (!pk_id_set_is_recent(set, id)) {
    set->recent = pk_idmap_intern(&set->blocks, id / 64);
    PK_GROW_TO(set->bits, set->recent);
  }
  set->bits.data[set->recent] |= UINT64_C(1) << id % 64;
}

static inline bool pk_id_set_has(const struct pk_id_set *set, uint64_t id) {
  uint32_t block = pk_idmap_find(&set->blocks, id / 64);
  return block != PK_NO_ID && set->bits.data[block] >> id % 64 & 1;
}

// Faster where an id is mostly close to the one before.
static inline bool pk_id_set_has_nearby(struct pk_id_set *set, uint64_t id) {
  if (!pk_id_set_is_recent(set, id))
    set->recent = pk_idmap_find(&set->blocks, id / 64);
  return set->recent != PK_NO_ID && set->bits.data[set->recent] >> id % 64 & 1;
}

// How many of its ids the other set lacks.
static inline uint64_t pk_id_set_count_missing(const struct pk_id_set *set,
                                               const struct pk_id_set *other) {
  uint64_t count = 0;
  for (size_t i = 0; i < set->blocks.keys.size; i++) {
    uint32_t block = pk_idmap_find(&other->blocks, set->blocks.keys.data[i]);
    uint64_t present = block == PK_NO_ID ? 0 : other->bits.data[block];
    count += (uint64_t)__builtin_popcountll(set->bits.data[i] & ~present);
  }
  return count;
}

static inline void pk_id_set_cleanup(struct pk_id_set *set) {
  pk_idmap_cleanup(&set->blocks);
  free(set->bits.data);
  *set = (struct pk_id_set){0};
}

#endif

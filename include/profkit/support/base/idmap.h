// Numbers distinct 64-bit keys from 0 in order of first appearance. All zeros is empty.
#ifndef PROFKIT_SUPPORT_BASE_IDMAP_H
#define PROFKIT_SUPPORT_BASE_IDMAP_H

#include "profkit/support/base/memory.h"

#define PK_NO_ID UINT32_MAX

struct pk_idmap_slot {
  uint64_t key;
  uint32_t id_plus_one; // 0 in a free slot
} __attribute__((packed, aligned(4)));

struct pk_idmap {
  struct pk_idmap_slot *slots;
  size_t mask;
  PK_VECTOR(uint64_t) keys; // by id
};

static inline uint64_t pk_pair(uint32_t high, uint32_t low) { return (uint64_t)high << 32 | low; }

static inline struct pk_idmap_slot *pk_idmap_slot(const struct pk_idmap *map, uint64_t key) {
  unsigned __int128 product = (unsigned __int128)key * UINT64_C(0x9e3779b97f4a7c15);
  uint64_t mixed = (uint64_t)(product >> 64) ^ (uint64_t)product;
  // With a shift of 32, the halves would cancel for pairs of neighbouring ids.
  size_t at = (size_t)(mixed ^ mixed >> 29) & map->mask;
  while (map->slots[at].key != key && map->slots[at].id_plus_one)
    at = (at + 1) & map->mask;
  return &map->slots[at];
}

// The key's id, or PK_NO_ID.
static inline uint32_t pk_idmap_find(const struct pk_idmap *map, uint64_t key) {
  return map->slots ? pk_idmap_slot(map, key)->id_plus_one - 1 : PK_NO_ID;
}

// Adds a key that is not in the map.
uint32_t pk_idmap_add(struct pk_idmap *map, uint64_t key);

static inline uint32_t pk_idmap_intern(struct pk_idmap *map, uint64_t key) {
  uint32_t id = pk_idmap_find(map, key);
  return PK_UNLIKELY(id == PK_NO_ID) ? pk_idmap_add(map, key) : id;
}

void pk_idmap_cleanup(struct pk_idmap *map);

#endif

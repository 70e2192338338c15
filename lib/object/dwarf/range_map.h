// Address ranges that may overlap, each with a number. Where they do, the highest number counts.
// All zeros is empty. Memory: the ranges.
#ifndef PROFKIT_LIB_OBJECT_DWARF_RANGE_MAP_H
#define PROFKIT_LIB_OBJECT_DWARF_RANGE_MAP_H

#include "profkit/support/base/idmap.h"
#include "profkit/support/base/sort.h"

struct pk_numbered_range {
  uint64_t start, end;
  uint32_t number;
};

struct pk_range_map {
  PK_VECTOR(struct pk_numbered_range) added;
  // Where the number that counts changes, and to what. It is PK_NO_ID in a gap.
  PK_VECTOR(struct pk_keyed) steps;
};

void pk_range_map_cleanup(struct pk_range_map *map);

// Turns the ranges that were added into steps, after which no more may be.
void pk_range_map_finish(struct pk_range_map *map);

// PK_NO_ID if no range holds the address.
static inline uint32_t pk_range_map_find(const struct pk_range_map *map, uint64_t address) {
  size_t count = pk_count_keys_up_to(map->steps.data, map->steps.size, address);
  return count ? (uint32_t)map->steps.data[count - 1].value : PK_NO_ID;
}

#endif

#include "profkit/support/base/idmap.h"

static void place(struct pk_idmap *map, uint32_t id) {
  uint64_t key = map->keys.data[id];
  *pk_idmap_slot(map, key) = (struct pk_idmap_slot){key, id + 1};
}

// A small table stays sparse, because a collision costs a mispredicted branch.
static bool has_room(size_t mask, size_t count) { return count * (mask < 1 << 14 ? 8 : 2) <= mask; }

static void reserve(struct pk_idmap *map, size_t count) {
  if (has_room(map->mask, count))
    return;
  if (count >= PK_NO_ID)
    pk_out_of_memory();
  while (!has_room(map->mask, count))
    map->mask = map->mask ? 2 * map->mask + 1 : 15;
  free(map->slots);
  map->slots = pk_alloc_table(map->mask + 1, sizeof *map->slots);
  for (uint32_t id = 0; id < map->keys.size; id++)
    place(map, id);
}

uint32_t pk_idmap_add(struct pk_idmap *map, uint64_t key) {
  uint32_t id = (uint32_t)map->keys.size;
  reserve(map, map->keys.size + 1);
  PK_PUSH(map->keys, key);
  place(map, id);
  return id;
}

void pk_idmap_cleanup(struct pk_idmap *map) {
  free(map->slots);
  free(map->keys.data);
}

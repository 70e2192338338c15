#include "profkit/support/idmap.h"

static void place(struct pk_idmap *map, uint32_t id) {
  uint64_t key = map->keys.data[id];
  *pk_idmap_slot(map, key) = (struct pk_idmap_slot){key, id + 1};
}

uint32_t pk_idmap_add(struct pk_idmap *map, uint64_t key) {
  uint32_t id = (uint32_t)map->keys.size;
  if (id == PK_NO_ID - 1)
    pk_out_of_memory();
  // A small table stays sparse, because a collision costs a mispredicted branch.
  if (map->keys.size * (map->mask < 1 << 14 ? 8 : 2) >= map->mask) {
    free(map->slots);
    map->mask = map->mask ? 2 * map->mask + 1 : 255;
    map->slots = PK_NEW(struct pk_idmap_slot, map->mask + 1);
    for (uint32_t old = 0; old < id; old++)
      place(map, old);
  }
  PK_PUSH(map->keys, key);
  place(map, id);
  return id;
}

void pk_idmap_cleanup(struct pk_idmap *map) {
  free(map->slots);
  free(map->keys.data);
}

#include "range_map.h"

void pk_range_map_cleanup(struct pk_range_map *map) {
  free(map->added.data);
  free(map->steps.data);
}

void pk_range_map_finish(struct pk_range_map *map) {
  size_t count = map->added.size, next = 0, open_count = 0;
  PK_AUTO_FREE struct pk_numbered_range *ranges = map->added.data;
  *map = (struct pk_range_map){0};
  PK_AUTO_FREE struct pk_keyed *starts = PK_NEW(struct pk_keyed, count);
  for (size_t i = 0; i < count; i++)
    starts[i] = (struct pk_keyed){ranges[i].start, i};
  pk_sort_keyed(starts, count);

  // A heap of the ranges that have started, with the highest number on top. Values are their ends.
  PK_AUTO_FREE struct pk_keyed *open = PK_NEW(struct pk_keyed, count);
  while (next < count || open_count) {
    uint64_t address = next < count ? starts[next].key : UINT64_MAX;
    if (open_count)
      address = PK_MIN(address, open->value);
    for (; next < count && starts[next].key == address; next++) {
      const struct pk_numbered_range *range = &ranges[starts[next].value];
      pk_heap_push(open, open_count++, (struct pk_keyed){PK_NO_ID - range->number, range->end});
    }
    while (open_count && open->value <= address)
      pk_heap_pop(open, &open_count);
    uint64_t number = open_count ? PK_NO_ID - open->key : PK_NO_ID;
    if (!map->steps.size || PK_LAST(map->steps).value != number)
      PK_PUSH(map->steps, (struct pk_keyed){address, number});
  }
}

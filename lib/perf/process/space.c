#include "space.h"

void pk_perf_space_free(struct pk_perf_space *space) {
  free(space->maps.data);
  free(space->moments.data);
  free(space->bounds.data);
  free(space->starts);
  free(space->members);
  free(space);
}

static void list_bounds(struct pk_perf_space *space) {
  PK_FOR_EACH (map, space->maps) {
    PK_PUSH(space->bounds, (struct pk_keyed){map->start});
    PK_PUSH(space->bounds, (struct pk_keyed){map->end});
  }
  pk_sort_keyed(space->bounds.data, space->bounds.size);
  size_t kept = 0;
  PK_FOR_EACH (bound, space->bounds)
    if (!kept || space->bounds.data[kept - 1].key != bound->key)
      space->bounds.data[kept++] = *bound;
  space->bounds.size = kept;
}

// The leaves are nodes n to 2n - 1. The address must not lie below the first bound.
static size_t find_leaf(const struct pk_perf_space *space, uint64_t address) {
  size_t count = space->bounds.size;
  return count + pk_count_keys_up_to(space->bounds.data, count, address) - 1;
}

void pk_perf_space_index(struct pk_perf_space *space) {
  if (!space->maps.size)
    return;
  list_bounds(space);
  PK_AUTO_VECTOR(struct pk_keyed) entries = {0}; // a node, and a map that covers it
  for (size_t map = 0; map < space->maps.size; map++) {
    size_t left = find_leaf(space, space->maps.data[map].start);
    size_t right = find_leaf(space, space->maps.data[map].end);
    for (; left < right; left /= 2, right /= 2) {
      if (left % 2)
        PK_PUSH(entries, (struct pk_keyed){left++, map});
      if (right % 2)
        PK_PUSH(entries, (struct pk_keyed){--right, map});
    }
  }
  pk_sort_keyed(entries.data, entries.size);
  space->starts = PK_NEW(uint32_t, 2 * space->bounds.size + 1);
  space->members = PK_NEW(uint32_t, entries.size);
  uint32_t next = 0;
  for (size_t node = 0; node <= 2 * space->bounds.size; node++) {
    space->starts[node] = next;
    for (; next < entries.size && entries.data[next].key == node; next++)
      space->members[next] = (uint32_t)entries.data[next].value;
  }
}

// One more than the newest of the node's maps that the view has, or 0.
static size_t newest_at(struct pk_perf_view view, size_t node) {
  const uint32_t *members = view.space->members;
  size_t first = view.space->starts[node], low = first, high = view.space->starts[node + 1];
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (members[middle] < view.map_count)
      low = middle + 1;
    else
      high = middle;
  }
  return low > first ? members[low - 1] + (size_t)1 : 0;
}

const struct pk_perf_map *pk_perf_find_map(struct pk_perf_view view, uint64_t address) {
  for (; view.space; view = view.space->inherited) {
    if (!view.map_count || address < view.space->bounds.data[0].key)
      continue;
    size_t newest = 0;
    for (size_t node = find_leaf(view.space, address); node; node /= 2) {
      size_t here = newest_at(view, node);
      newest = PK_MAX(newest, here);
    }
    if (newest)
      return &view.space->maps.data[newest - 1];
  }
  return NULL;
}

#include "profkit/support/sort.h"

// Below these sizes, insertion sort wins.
enum { FEW_KEYED = 48, FEW_IDS = 8 };

static void insertion_sort_keyed(struct pk_keyed *items, size_t count) {
  for (size_t next = 1; next < count; next++) {
    struct pk_keyed item = items[next];
    size_t at = next;
    for (; at && items[at - 1].key > item.key; at--)
      items[at] = items[at - 1];
    items[at] = item;
  }
}

void pk_sort_keyed(struct pk_keyed *items, size_t count) {
  if (count <= FEW_KEYED) {
    insertion_sort_keyed(items, count);
    return;
  }
  uint64_t varying_bits = 0;
  for (size_t i = 0; i < count; i++)
    varying_bits |= items[i].key ^ items[0].key;

  PK_AUTO_FREE struct pk_keyed *spare = pk_realloc(NULL, count, sizeof *spare);
  struct pk_keyed *from = items, *to = spare;
  for (unsigned shift = 0; shift < 64; shift += 8) {
    if (!(varying_bits >> shift & 0xff))
      continue;
    size_t starts[257] = {0};
    for (size_t i = 0; i < count; i++)
      starts[(from[i].key >> shift & 0xff) + 1]++;
    for (size_t digit = 1; digit < 256; digit++)
      starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < count; i++)
      to[starts[from[i].key >> shift & 0xff]++] = from[i];
    struct pk_keyed *sorted = to;
    to = from;
    from = sorted;
  }
  if (from != items)
    memcpy(items, from, count * sizeof *items);
}

struct id_order {
  pk_id_comparison *compare;
  const void *context;
};

static void merge_sort_ids(uint32_t *ids, size_t count, uint32_t *spare, struct id_order order) {
  if (count <= FEW_IDS) {
    for (size_t next = 1; next < count; next++) {
      uint32_t id = ids[next];
      size_t at = next;
      for (; at && order.compare(id, ids[at - 1], order.context) < 0; at--)
        ids[at] = ids[at - 1];
      ids[at] = id;
    }
    return;
  }
  size_t half = count / 2;
  merge_sort_ids(ids, half, spare, order);
  merge_sort_ids(ids + half, count - half, spare, order);
  memcpy(spare, ids, half * sizeof *ids);
  for (size_t left = 0, right = half, to = 0; left < half; to++) {
    bool right_first = right < count && order.compare(ids[right], spare[left], order.context) < 0;
    ids[to] = right_first ? ids[right++] : spare[left++];
  }
}

void pk_sort_ids(uint32_t *ids, size_t count, pk_id_comparison *compare, const void *context) {
  PK_AUTO_FREE uint32_t *spare = count > FEW_IDS ? PK_NEW(uint32_t, count / 2) : NULL;
  merge_sort_ids(ids, count, spare, (struct id_order){compare, context});
}

uint32_t *pk_sorted_ids(size_t count, pk_id_comparison *compare, const void *context) {
  uint32_t *ids = PK_NEW(uint32_t, count);
  for (uint32_t id = 0; id < count; id++)
    ids[id] = id;
  pk_sort_ids(ids, count, compare, context);
  return ids;
}

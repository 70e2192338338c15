#include "profkit/support/base/sort.h"

#include "profkit/support/base/bytes.h"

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

void pk_sort_ids_by_key(uint32_t *ids, size_t count, pk_id_key *key, const void *context) {
  PK_AUTO_FREE struct pk_keyed *items = pk_realloc(NULL, count, sizeof *items);
  for (size_t i = 0; i < count; i++)
    items[i] = (struct pk_keyed){key(ids[i], context), ids[i]};
  pk_sort_keyed(items, count);
  for (size_t i = 0; i < count; i++)
    ids[i] = (uint32_t)items[i].value;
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

// The ids at hand share their first `skipped` bytes.
struct text_order {
  pk_id_text *text;
  const void *context;
  size_t skipped;
};

static int compare_texts(uint32_t a, uint32_t b, const void *context) {
  const struct text_order *order = context;
  const char *x = order->text(a, order->context), *y = order->text(b, order->context);
  return x == y ? 0 : strcmp(x + order->skipped, y + order->skipped);
}

// Sorts by the next eight bytes, which takes one cache miss per text rather than per comparison.
static void sort_by_next_bytes(uint32_t *ids, struct pk_keyed *items, size_t count,
                               struct text_order order) {
  if (count <= FEW_IDS || order.skipped >= 256) {
    pk_sort_ids(ids, count, compare_texts, &order);
    return;
  }
  for (size_t i = 0; i < count; i++) {
    if (i + 8 < count)
      pk_prefetch(order.text(ids[i + 8], order.context) + order.skipped);
    const char *text = order.text(ids[i], order.context) + order.skipped;
    char bytes[8] = {0};
    memcpy(bytes, text, strnlen(text, sizeof bytes));
    items[i] = (struct pk_keyed){pk_load64(bytes, true), ids[i]};
  }
  pk_sort_keyed(items, count);
  order.skipped += 8;
  for (size_t first = 0, end = 0; first < count; first = end) {
    for (; end < count && items[end].key == items[first].key; end++)
      ids[end] = (uint32_t)items[end].value;
    if (end - first > 1 && items[first].key & 0xff)
      sort_by_next_bytes(ids + first, items + first, end - first, order);
  }
}

void pk_sort_ids_by_text(uint32_t *ids, size_t count, pk_id_text *text, const void *context) {
  PK_AUTO_FREE struct pk_keyed *items = pk_realloc(NULL, count, sizeof *items);
  sort_by_next_bytes(ids, items, count, (struct text_order){text, context});
}

// Sorting and merging in memory. pk_sorter is for what may not fit.
#ifndef PROFKIT_SUPPORT_BASE_SORT_H
#define PROFKIT_SUPPORT_BASE_SORT_H

#include "profkit/support/base/memory.h"

struct pk_keyed {
  uint64_t key, value;
};

// Stable, ascending by key, in linear time.
void pk_sort_keyed(struct pk_keyed *items, size_t count);

// How many of the sorted items have a key of at most `key`.
static inline size_t pk_count_keys_up_to(const struct pk_keyed *items, size_t count, uint64_t key) {
  size_t below = 0;
  for (; count > 1; count -= count / 2)
    below += items[below + count / 2 - 1].key <= key ? count / 2 : 0;
  return below + (count && items[below].key <= key);
}

// The same for ids. To sort by several keys, start with the least important.
typedef uint64_t pk_id_key(uint32_t id, const void *context);
void pk_sort_ids_by_key(uint32_t *ids, size_t count, pk_id_key *key, const void *context);

// Stable, in the order of strcmp.
typedef const char *pk_id_text(uint32_t id, const void *context);
void pk_sort_ids_by_text(uint32_t *ids, size_t count, pk_id_text *text, const void *context);

// A key that puts larger values first. They must not be negative.
static inline uint64_t pk_descending_key(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return ~(bits << 1);
}

// Negative when `a` goes first.
typedef int pk_id_comparison(uint32_t a, uint32_t b, const void *context);

// Both are stable. The second gives 0 to count - 1 in order, for the caller to free.
void pk_sort_ids(uint32_t *ids, size_t count, pk_id_comparison *compare, const void *context);
uint32_t *pk_sorted_ids(size_t count, pk_id_comparison *compare, const void *context);

// A binary heap has its least (key, value) at index 0.
static inline bool pk_keyed_less(struct pk_keyed a, struct pk_keyed b) {
  return ((unsigned __int128)a.key << 64 | a.value) < ((unsigned __int128)b.key << 64 | b.value);
}

// Adds an item to a heap of `size` items that has room for one more.
static inline void pk_heap_push(struct pk_keyed *heap, size_t size, struct pk_keyed item) {
  size_t at = size;
  for (; at && pk_keyed_less(item, heap[(at - 1) / 2]); at = (at - 1) / 2)
    heap[at] = heap[(at - 1) / 2];
  heap[at] = item;
}

static inline void pk_heap_replace_top(struct pk_keyed *heap, size_t size, struct pk_keyed item) {
  size_t at = 0;
  for (size_t child = 1; child < size; child = 2 * at + 1) {
    if (child + 1 < size)
      child += pk_keyed_less(heap[child + 1], heap[child]);
    if (!pk_keyed_less(heap[child], item))
      break;
    heap[at] = heap[child];
    at = child;
  }
  heap[at] = item;
}

static inline void pk_heap_pop(struct pk_keyed *heap, size_t *size) {
  --*size;
  pk_heap_replace_top(heap, *size, heap[*size]);
}

#endif

#include "ranks.h"

// Buckets are laid out like floating-point numbers with six bits of fraction, which suits the long
// tails of durations.
static inline size_t bucket_of(uint64_t offset) {
  unsigned shift = 57 - (unsigned)__builtin_clzll(offset | 64);
  return (size_t)64 * shift + (offset >> shift);
}

static bool is_open(const struct pk_rank_window *window) { return window->low < window->high; }

// Equal windows share the tally of the first.
static size_t find_tally(const struct pk_rank_search *search, size_t index) {
  while (index && search->windows[index - 1].low == search->windows[index].low)
    index--;
  return index;
}

bool pk_rank_search_start_pass(struct pk_rank_search *search) {
  bool has_open = false;
  for (size_t i = 0; i < PK_PERCENTILES; i++) {
    const struct pk_rank_window *window = &search->windows[i];
    struct pk_rank_tally *tally = &search->tallies[i];
    tally->size = window->count > PK_RANK_FEW ? bucket_of(window->high - window->low) + 1 : 0;
    if (find_tally(search, i) == i)
      memset(tally->items, 0, tally->size * sizeof *tally->items);
    has_open |= is_open(window);
  }
  return has_open;
}

void pk_rank_search_feed(struct pk_rank_search *search, const uint64_t *values, size_t count) {
  for (size_t i = 0; i < PK_PERCENTILES; i++) {
    const struct pk_rank_window *window = &search->windows[i];
    if (!is_open(window) || find_tally(search, i) != i)
      continue;
    const uint64_t low = window->low, width = window->high - low;
    uint64_t *items = search->tallies[i].items;
    if (window->count > PK_RANK_FEW) {
      for (size_t at = 0; at < count; at++)
        if (values[at] - low <= width)
          items[bucket_of(values[at] - low)]++;
      continue;
    }
    size_t size = search->tallies[i].size;
    for (size_t at = 0; at < count; at++) {
      items[size] = values[at];
      size += values[at] - low <= width;
    }
    search->tallies[i].size = size;
  }
}

// Moves the values up to `limit` to the front, and counts them.
static size_t partition(uint64_t *values, size_t count, uint64_t limit) {
  size_t front = 0;
  for (size_t i = 0; i < count; i++) {
    uint64_t value = values[i];
    values[i] = values[front];
    values[front] = value;
    front += value <= limit;
  }
  return front;
}

// Quickselect. Afterwards no value before `rank` is larger, and none after it smaller.
static void select_rank(uint64_t *values, size_t count, size_t rank) {
  for (uint64_t random = count; count > 1;) {
    random = random * UINT64_C(6364136223846793005) + 1;
    uint64_t pivot = values[(random >> 32) * count >> 32];
    size_t front = partition(values, count, pivot);
    if (front == count && (!pivot || rank >= (front = partition(values, count, pivot - 1))))
      return;
    if (rank < front) {
      count = front;
    } else {
      values += front;
      count -= front;
      rank -= front;
    }
  }
}

static void narrow_to_bucket(struct pk_rank_window *window, const uint64_t *counts) {
  size_t bucket = 0;
  for (; window->rank >= counts[bucket]; bucket++)
    window->rank -= counts[bucket];
  unsigned shift = bucket < 64 ? 0 : (unsigned)bucket / 64 - 1;
  window->low += (uint64_t)(bucket - 64 * (size_t)shift) << shift;
  window->high = window->low + PK_MIN(window->high - window->low, (UINT64_C(1) << shift) - 1);
  window->count = counts[bucket];
}

void pk_rank_search_narrow(struct pk_rank_search *search) {
  size_t owners[PK_PERCENTILES];
  for (size_t i = 0; i < PK_PERCENTILES; i++)
    owners[i] = find_tally(search, i);
  for (size_t i = 0; i < PK_PERCENTILES; i++) {
    struct pk_rank_window *window = &search->windows[i];
    uint64_t *items = search->tallies[owners[i]].items;
    if (!is_open(window))
      continue;
    if (window->count > PK_RANK_FEW) {
      narrow_to_bucket(window, items);
      continue;
    }
    size_t settled = owners[i] == i ? 0 : window[-1].rank;
    select_rank(items + settled, window->count - settled, window->rank - settled);
    window->low = window->high = items[window->rank];
  }
}

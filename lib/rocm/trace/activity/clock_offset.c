#include "clock_offset.h"

// Ranks on one clock do not leave a collective at quite the same time. So an offset counts only if
// it is this large, this many times its own scatter, and seen in this many kernels.
enum { LEAST_OFFSET_NS = 200000, LEAST_STEADINESS = 4, LEAST_KERNELS = 3 };

#define SIGN_BIT (UINT64_C(1) << 63)

static uint64_t distance(uint64_t a, uint64_t b) { return a < b ? b - a : a - b; }

static uint64_t median_key(struct pk_keyed *values, size_t count) {
  pk_sort_keyed(values, count);
  return values[count / 2].key;
}

bool pk_roc_find_clock_offset(const struct pk_roc_spans *reference,
                              const struct pk_roc_spans *other, int64_t *offset) {
  size_t count = reference->size, overlapping = 0;
  PK_AUTO_FREE struct pk_keyed *values = PK_NEW(struct pk_keyed, count);
  for (size_t i = 0; i < count; i++) {
    struct pk_keyed theirs = reference->data[i], own = other->data[i];
    overlapping += own.key <= theirs.value && theirs.key <= own.value;
    values[i].key = (own.value - theirs.value) ^ SIGN_BIT; // so that negative ones sort first
  }
  uint64_t median = median_key(values, count);
  for (size_t i = 0; i < count; i++)
    values[i].key = distance(values[i].key, median);
  uint64_t size = distance(median, SIGN_BIT), scatter = median_key(values, count);
  bool is_steady =
      count >= LEAST_KERNELS && size >= LEAST_OFFSET_NS && size / LEAST_STEADINESS >= scatter;
  *offset = is_steady || !overlapping ? (int64_t)(median ^ SIGN_BIT) : 0;
  return *offset || count >= LEAST_KERNELS;
}

#include "sweep.h"

#include "profkit/support/base/number.h"

void pk_range_sweep_cleanup(struct pk_range_sweep *sweep) {
  free(sweep->ranges.data);
  free(sweep->pieces.data);
  free(sweep->ends.data);
}

bool pk_range_sweep_add(struct pk_range_sweep *sweep, const struct pk_span *span, uint64_t count) {
  if (span->is_branch || span->from > span->to || span->to == UINT64_MAX)
    return false;
  PK_PUSH(sweep->ranges, (struct pk_counted_range){{span->from, span->to + 1}, count});
  return true;
}

void pk_range_sweep_run(struct pk_range_sweep *sweep) {
  sweep->ends.size = sweep->pieces.size = 0;
  for (size_t i = 0; i < sweep->ranges.size; i++) {
    PK_PUSH(sweep->ends, (struct pk_keyed){sweep->ranges.data[i].range.start, 2 * i});
    PK_PUSH(sweep->ends, (struct pk_keyed){sweep->ranges.data[i].range.end, 2 * i + 1});
  }
  pk_sort_keyed(sweep->ends.data, sweep->ends.size);
  pk_u128 sum = 0;
  size_t open = 0;
  for (size_t i = 0; i + 1 < sweep->ends.size; i++) {
    const struct pk_keyed *end = &sweep->ends.data[i];
    uint64_t count = sweep->ranges.data[end->value / 2].count;
    bool closes = end->value % 2;
    sum = closes ? sum - count : sum + count;
    open = closes ? open - 1 : open + 1;
    if (open && end->key < end[1].key)
      PK_PUSH(sweep->pieces,
              (struct pk_counted_range){{end->key, end[1].key}, (uint64_t)PK_MIN(sum, UINT64_MAX)});
  }
  sweep->ranges.size = 0;
}

// Durations by key, with exact percentiles. Most take four bytes; beyond 16 MB they go to a spool.
#ifndef PROFKIT_MODEL_LATENCIES_H
#define PROFKIT_MODEL_LATENCIES_H

#include "profkit/support/io/spool.h"

// Of n sorted durations, counted from 0: those at n/2, 9n/10 and 99n/100, rounding down.
enum { PK_MEDIAN, PK_90TH_PERCENTILE, PK_99TH_PERCENTILE, PK_PERCENTILES };

struct pk_latency {
  uint64_t calls, min, max;
  pk_u128 total;
  uint64_t percentiles[PK_PERCENTILES];
};

struct pk_latency_series {
  uint64_t calls, min, max, total_carry, total;
  PK_VECTOR(uint32_t) narrow; // the durations that fit
  PK_VECTOR(uint64_t) wide;
  uint64_t spilled_end;
};

// All zeros is empty, and keeps no percentiles.
struct pk_latencies {
  bool keeps_percentiles;
  PK_VECTOR(struct pk_latency_series) by_key;
  size_t bytes_held;
  struct pk_spool *spool;
};

static inline void pk_latencies_add(struct pk_latencies *latencies, uint32_t key,
                                    uint64_t duration) {
  PK_GROW_TO(latencies->by_key, key);
  struct pk_latency_series *series = &latencies->by_key.data[key];
  series->min = series->calls++ ? PK_MIN(series->min, duration) : duration;
  series->max = PK_MAX(series->max, duration);
  series->total_carry += __builtin_add_overflow(series->total, duration, &series->total);
  if (!latencies->keeps_percentiles)
    return;
  if (PK_UNLIKELY(duration > UINT32_MAX)) {
    PK_PUSH(series->wide, duration);
    latencies->bytes_held += sizeof(uint64_t);
  } else {
    PK_PUSH(series->narrow, (uint32_t)duration);
    latencies->bytes_held += sizeof(uint32_t);
  }
}

// Adds the durations of one key to another's, and empties it. `from` is never settled.
void pk_latencies_move(struct pk_latencies *from, uint32_t from_key, struct pk_latencies *to,
                       uint32_t to_key);

// Call this after each batch of additions.
struct pk_error *pk_latencies_settle(struct pk_latencies *latencies);

// Fills `results`, which is zeroed. Key k counts for results[groups[k]], or without `groups` for
// results[k].
struct pk_error *pk_latencies_summarize(const struct pk_latencies *latencies,
                                        const uint32_t *groups, unsigned threads,
                                        struct pk_latency *results);

// Passes on all durations of a key, some at a time and in no order.
typedef void pk_duration_taker(void *context, const uint64_t *durations, size_t count);
struct pk_error *pk_latencies_read(const struct pk_latencies *latencies, uint32_t key,
                                   pk_duration_taker *take, void *context);

void pk_latencies_cleanup(struct pk_latencies *latencies);

#endif

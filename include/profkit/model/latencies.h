// Durations by key, with exact percentiles. They stay in memory up to about 40 MB, and beyond that
// go to a spool.
#ifndef PROFKIT_MODEL_LATENCIES_H
#define PROFKIT_MODEL_LATENCIES_H

#include "profkit/support/spool.h"

// Of n sorted durations, counted from 0: those at n/2, 9n/10 and 99n/100, rounding down.
enum { PK_MEDIAN, PK_90TH_PERCENTILE, PK_99TH_PERCENTILE, PK_PERCENTILES };

struct pk_latency {
  uint64_t calls, min, max;
  pk_u128 total;
  uint64_t percentiles[PK_PERCENTILES];
};

// A duration below 2^31 is its own code; a longer one has 2^31 plus its index in `long_durations`.
struct pk_latency_sample {
  uint32_t key, code;
};

struct pk_latency_totals {
  uint64_t calls, min, max, total_carry, total;
};

// All zeros is empty, and keeps no percentiles.
struct pk_latencies {
  bool keeps_percentiles;
  PK_VECTOR(struct pk_latency_totals) by_key;
  PK_VECTOR(struct pk_latency_sample) samples;
  PK_VECTOR(uint64_t) long_durations;
  struct pk_spool *spool;
};

#define PK_LONG_DURATION (UINT32_C(1) << 31)

static inline void pk_latencies_add(struct pk_latencies *latencies, uint32_t key,
                                    uint64_t duration) {
  PK_COVER(latencies->by_key, key);
  struct pk_latency_totals *totals = &latencies->by_key.data[key];
  totals->min = totals->calls++ ? PK_MIN(totals->min, duration) : duration;
  totals->max = PK_MAX(totals->max, duration);
  totals->total_carry += __builtin_add_overflow(totals->total, duration, &totals->total);
  if (!latencies->keeps_percentiles)
    return;
  uint32_t code = (uint32_t)duration;
  if (PK_UNLIKELY(duration >= PK_LONG_DURATION)) {
    code = PK_LONG_DURATION + (uint32_t)latencies->long_durations.size;
    PK_PUSH(latencies->long_durations, duration);
  }
  PK_PUSH(latencies->samples, (struct pk_latency_sample){key, code});
}

// Call this after each batch of additions.
struct pk_error *pk_latencies_settle(struct pk_latencies *latencies);

// Fills `results`, which is zeroed. Key k counts for results[groups[k]], or without `groups` for
// results[k].
struct pk_error *pk_latencies_summarize(const struct pk_latencies *latencies,
                                        const uint32_t *groups, struct pk_latency *results,
                                        size_t result_count);
void pk_latencies_cleanup(struct pk_latencies *latencies);

#endif

// Per-name statistics of durations, the smallest of the shared models. All sums are exact.
#ifndef PROFKIT_MODEL_STATS_H
#define PROFKIT_MODEL_STATS_H

#include "profkit/support/base/number.h"
#include "profkit/support/base/strpool.h"

// All zeros is no calls.
struct pk_durations {
  uint64_t calls, min, max;
  uint64_t squares_carry; // bits 128 and up of the sum of squares
  pk_u128 total, squares;
};

static inline void pk_durations_add(struct pk_durations *durations, uint64_t duration) {
  durations->min = durations->calls++ ? PK_MIN(durations->min, duration) : duration;
  durations->max = PK_MAX(durations->max, duration);
  durations->total += duration;
  durations->squares_carry +=
      __builtin_add_overflow(durations->squares, (pk_u128)duration * duration, &durations->squares);
}

// The sample standard deviation; 0 for a single call.
long double pk_durations_stddev(const struct pk_durations *durations);

struct pk_stats {
  const struct pk_strpool *names;
  PK_VECTOR(struct pk_durations) by_name;
  // Set by pk_stats_rank: the names that have calls, by total descending and then by name.
  PK_VECTOR(uint32_t) ranking;
  pk_u128 total;
};

void pk_stats_cleanup(struct pk_stats *stats);

static inline void pk_stats_add(struct pk_stats *stats, uint32_t name, uint64_t duration) {
  PK_GROW_TO(stats->by_name, name);
  pk_durations_add(&stats->by_name.data[name], duration);
}

void pk_stats_rank(struct pk_stats *stats);

// A name's share of the total; 0 when no time passed at all.
double pk_stats_percentage(const struct pk_stats *stats, uint32_t name);

#endif

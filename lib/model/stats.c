#include "profkit/model/stats.h"

#include "profkit/support/base/sort.h"

#include <math.h>

// With m the whole part of the mean and r = total - m * calls, the squared distances from m add up
// to squares - m * (total + r). Taking that in 192-bit integers avoids all cancellation.
long double pk_durations_stddev(const struct pk_durations *durations) {
  if (durations->calls < 2)
    return 0;
  uint64_t mean = (uint64_t)(durations->total / durations->calls);
  uint64_t rest = (uint64_t)(durations->total % durations->calls);
  pk_u128 factor = durations->total + rest;
  pk_u128 product_low = (pk_u128)mean * (uint64_t)factor;
  pk_u128 product_high = (pk_u128)mean * (uint64_t)(factor >> 64) + (product_low >> 64);
  pk_u128 low;
  bool borrow =
      __builtin_sub_overflow(durations->squares, product_high << 64 | (uint64_t)product_low, &low);
  uint64_t high = durations->squares_carry - (uint64_t)(product_high >> 64) - borrow;

  long double calls = (long double)durations->calls;
  long double spread = ldexpl((long double)high, 128) + (long double)low -
                       (long double)rest * (long double)rest / calls;
  return sqrtl(spread / (calls - 1));
}

void pk_stats_cleanup(struct pk_stats *stats) {

  free(stats->by_name.data);
  free(stats->ranking.data);
}

static int compare_ranks(uint32_t a, uint32_t b, const void *context) {
  const struct pk_stats *stats = context;
  int order = PK_COMPARE(stats->by_name.data[b].total, stats->by_name.data[a].total);
  return order ? order : pk_strpool_compare(a, b, stats->names);
}

void pk_stats_rank(struct pk_stats *stats) {
  stats->ranking.size = 0;
  stats->total = 0;
  for (uint32_t name = 0; name < stats->by_name.size; name++) {
    if (stats->by_name.data[name].calls)
      PK_PUSH(stats->ranking, name);
    stats->total += stats->by_name.data[name].total;
  }
  pk_sort_ids(stats->ranking.data, stats->ranking.size, compare_ranks, stats);
}

double pk_stats_percentage(const struct pk_stats *stats, uint32_t name) {
  return stats->total ? (double)stats->by_name.data[name].total / (double)stats->total * 100 : 0;
}

#include "profkit/model/stats.h"

#include "profkit/support/sort.h"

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

struct pk_stats pk_stats_start(void) { return (struct pk_stats){.names = pk_strpool_new()}; }

void pk_stats_cleanup(struct pk_stats *stats) {
  pk_strpool_free(stats->names);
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

static const struct pk_column columns[] = {
    {"name", "Name", PK_COLUMN_NAME},
    {"calls", "Calls", PK_COLUMN_COUNT},
    {"total_ns", "Total", PK_COLUMN_NANOSECONDS},
    {"average_ns", "Average", PK_COLUMN_NANOSECONDS},
    {"percentage", "Share", PK_COLUMN_PERCENT},
    {"min_ns", "Min", PK_COLUMN_NANOSECONDS},
    {"max_ns", "Max", PK_COLUMN_NANOSECONDS},
    {"stddev_ns", "Std dev", PK_COLUMN_NANOSECONDS},
};

static void fill_row(const void *context, size_t row, struct pk_cell *cells) {
  const struct pk_stats *stats = context;
  uint32_t name = stats->ranking.data[row];
  const struct pk_durations *durations = &stats->by_name.data[name];
  cells[0].name = pk_strpool_get(stats->names, name);
  cells[1].integer = durations->calls;
  cells[2].integer = (__int128)durations->total;
  cells[3].integer = (__int128)pk_divide_rounded(durations->total, durations->calls);
  cells[4].real = pk_stats_percentage(stats, name);
  cells[5].integer = durations->min;
  cells[6].integer = durations->max;
  cells[7].integer = (__int128)rintl(pk_durations_stddev(durations));
}

struct pk_table pk_stats_table(const struct pk_stats *stats) {
  return (struct pk_table){columns, PK_COUNT(columns), stats->ranking.size, fill_row, stats};
}

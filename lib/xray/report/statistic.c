#include "statistic.h"

const char *const pk_xray_statistic_names[] = {"none", "count", "min", "med", "90p",
                                               "99p",  "max",   "sum", NULL};

pk_u128 pk_xray_exact_statistic(const struct pk_latency *latency, int statistic) {
  if (pk_xray_is_percentile(statistic))
    return latency->percentiles[statistic - PK_XRAY_MEDIAN];
  return statistic == PK_XRAY_COUNT ? latency->calls
         : statistic == PK_XRAY_MIN ? latency->min
         : statistic == PK_XRAY_MAX ? latency->max
                                    : latency->total;
}

double pk_xray_statistic(const struct pk_latency *latency, int statistic, uint64_t frequency) {
  double value = (double)pk_xray_exact_statistic(latency, statistic);
  return statistic == PK_XRAY_COUNT || !frequency ? value : value / (double)frequency;
}

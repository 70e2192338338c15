// A statistic of some calls, as a number.
#ifndef PROFKIT_LIB_XRAY_REPORT_STATISTIC_H
#define PROFKIT_LIB_XRAY_REPORT_STATISTIC_H

#include "profkit/model/latencies.h"
#include "profkit/xray/report/reports.h"

// A count, or ticks.
pk_u128 pk_xray_exact_statistic(const struct pk_latency *latency, int statistic);
// A count, or seconds; ticks if the frequency is 0.
double pk_xray_statistic(const struct pk_latency *latency, int statistic, uint64_t frequency);

static inline bool pk_xray_is_percentile(int statistic) {
  return statistic >= PK_XRAY_MEDIAN && statistic <= PK_XRAY_99TH;
}

#endif

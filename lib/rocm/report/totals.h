// Durations added up by kind and name. Memory: the distinct names.
#ifndef PROFKIT_LIB_ROCM_REPORT_TOTALS_H
#define PROFKIT_LIB_ROCM_REPORT_TOTALS_H

#include "profkit/model/latencies.h"
#include "profkit/model/stats.h"
#include "report.h"

// A group is a timed kind, or PK_ROC_DOMAINS.
struct pk_roc_totals {
  bool by_domain;
  struct pk_stats groups[PK_ROC_EACH_KIND];
  struct pk_latencies latencies[PK_ROC_EACH_KIND];
};

void pk_roc_totals_start(struct pk_roc_totals *totals, const struct pk_roc_trace *trace,
                         bool keeps_percentiles);
struct pk_error *pk_roc_totals_add(void *totals, const struct pk_roc_event *event);
void pk_roc_totals_rank(struct pk_roc_totals *totals);
void pk_roc_totals_cleanup(struct pk_roc_totals *totals);

#endif

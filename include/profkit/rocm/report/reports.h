// roc-csv's reports. Each scans an open trace as often as it needs, and writes a table.
// Memory: the rows of the report; events that must be ordered pass through sorters.
#ifndef PROFKIT_ROCM_REPORT_REPORTS_H
#define PROFKIT_ROCM_REPORT_REPORTS_H

#include "profkit/rocm/trace/trace.h"
#include "profkit/support/table/table.h"

// Beside each pk_roc_kind, what `stats` can be asked for.
enum { PK_ROC_DOMAINS = PK_ROC_COUNTER, PK_ROC_EACH_KIND };

enum pk_roc_grouping {
  PK_ROC_BY_DISPATCH,
  PK_ROC_BY_KERNEL,
  PK_ROC_BY_PROCESS,
  PK_ROC_BY_INSTRUCTION,
  PK_ROC_BY_LINE,
  PK_ROC_BY_STALL,
  PK_ROC_BY_GRID,
  PK_ROC_BY_OPERATOR,
};

struct pk_roc_report_options {
  int format;
  size_t top; // the most rows
  bool is_top_given;
  int kind;
  int grouping;
  bool adds_percentiles;
  bool averages_counters, adds_counters; // all of them, whatever their names say
  const char *counter_pattern;
  const char *code_object; // for sampled addresses
  uint64_t load_base;
};

typedef struct pk_error *pk_roc_report(struct pk_roc_trace *trace,
                                       const struct pk_roc_report_options *options,
                                       struct pk_output *output);

pk_roc_report pk_roc_report_metrics;
pk_roc_report pk_roc_report_summary, pk_roc_report_stats, pk_roc_report_busy, pk_roc_report_gaps,
    pk_roc_report_launches, pk_roc_report_ranges, pk_roc_report_counters, pk_roc_report_samples,
    pk_roc_report_sampled_code, pk_roc_report_memory, pk_roc_report_ranks, pk_roc_report_export;
pk_roc_report pk_roc_report_steps, pk_roc_report_categories, pk_roc_report_idle,
    pk_roc_report_shapes;

#endif

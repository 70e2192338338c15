// A finding and the first rows of the other reports, on one screen. For programs, the same figures
// are the rows of one table. Memory: the names, and what activity.h and arrivals.h keep.
#ifndef PROFKIT_LIB_ROCM_REPORT_SUMMARY_SUMMARY_H
#define PROFKIT_LIB_ROCM_REPORT_SUMMARY_SUMMARY_H

#include "../listings.h"
#include "../totals.h"

struct pk_roc_summary {
  struct pk_roc_trace *trace;
  const struct pk_roc_report_options *options;
  struct pk_output *output;
  struct pk_roc_totals totals;
  struct pk_roc_activity activity, filtered; // the second only where filters make it differ
  PK_VECTOR(struct pk_roc_window) spans;     // by host
  uint64_t counts[PK_ROC_KINDS], elapsed;
  struct pk_roc_idle idle;
  struct pk_roc_steps steps;
  struct pk_roc_runs runs;
  struct pk_roc_arrivals arrivals;
  struct pk_roc_listing categories;
  struct pk_buffer findings;
  struct pk_table data;
};

static const struct pk_cell pk_roc_no_cell = {.is_missing = true};

// Both add rows to `data`, and in a format for people, write their part of the screen.
// The overview is the lines at the top. `idle` is all zeros if nothing is known of it.
void pk_roc_add_overview(struct pk_roc_summary *summary, const struct pk_roc_idle_totals *idle);
struct pk_error *pk_roc_add_sections(struct pk_roc_summary *summary);

#endif

// The sentences with which `summary` opens. Each rests on figures that the summary shows.
#ifndef PROFKIT_LIB_ROCM_REPORT_SUMMARY_FINDINGS_H
#define PROFKIT_LIB_ROCM_REPORT_SUMMARY_FINDINGS_H

#include "../listings.h"

// A line for each finding, the main one first. `idle` is null where filters keep only some of a
// device's kernels, so that nothing can be said of the device as a whole.
void pk_roc_put_findings(struct pk_buffer *out, const struct pk_roc_trace *trace,
                         const struct pk_roc_idle_totals *idle, const struct pk_table *categories,
                         const struct pk_roc_arrivals *arrivals);

#endif

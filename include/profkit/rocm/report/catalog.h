// roc-csv's reports by name, and the options that each takes.
#ifndef PROFKIT_ROCM_REPORT_CATALOG_H
#define PROFKIT_ROCM_REPORT_CATALOG_H

#include "profkit/rocm/report/reports.h"

extern const char *const pk_roc_grouping_names[];

struct pk_roc_report_entry {
  const char *name;
  pk_roc_report *write;
  unsigned top;       // rows by default; 0 for all
  unsigned groupings; // a bit for each that may be chosen
  int grouping;
};

// Null if there is no such report.
const struct pk_roc_report_entry *pk_roc_find_report(const char *name);

// Refuses options that the report has no use for, and fills in its defaults, for which a format or
// grouping of -1 and a `top` of SIZE_MAX ask. A `top` of 0 asks for all rows. The options may call
// for a variant of the report.
struct pk_error *pk_roc_fit_options(const struct pk_roc_report_entry **report,
                                    struct pk_roc_report_options *options,
                                    const struct pk_roc_options *trace,
                                    const struct pk_common_options *common);
// Filters by range, step and time read other events too.
bool pk_roc_reads_only_counters(const struct pk_roc_report_entry *report,
                                const struct pk_roc_options *trace);
// Refuses options that the input has no use for.
struct pk_error *pk_roc_check_input(const struct pk_roc_trace *trace,
                                    const struct pk_roc_options *options);

#endif

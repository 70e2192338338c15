// Two profiles, joined by name.
#ifndef PROFKIT_ANALYSIS_DIFF_H
#define PROFKIT_ANALYSIS_DIFF_H

#include "profkit/model/metric.h"
#include "profkit/support/io/output.h"

// Each pk_report_format, then markdown, html and svg, and a null.
extern const char *const pk_diff_format_names[];

// What the format needs of the costs.
unsigned pk_diff_costs_parts(int format);

// The profiles share their functions.
struct pk_diff {
  struct pk_costs *old, *new;
  int format;
  int metric;      // -1 for self, and total in the colours of frames
  uint64_t top;    // the most rows; 0 for all, and UINT64_MAX for what suits the format
  bool normalizes; // scales `old` to about the total of `new`
};

// By size of change. An error if the two cannot be compared in the metric.
struct pk_error *pk_diff_write(struct pk_diff diff, struct pk_output *output);

#endif

// Two profiles, joined by function. Memory: the costs of both, and an id per function.
#ifndef PROFKIT_ANALYSIS_DIFF_H
#define PROFKIT_ANALYSIS_DIFF_H

#include "profkit/analysis/page.h"
#include "profkit/model/metric.h"

// Each pk_report_format, then html and svg, and a null.
extern const char *const pk_diff_format_names[];
// What rows can be sorted by, and a null.
extern const char *const pk_diff_sort_names[];

struct pk_diff_options {
  int format;
  int metric;      // -1 for self, and total in the colours of frames
  int sort;        // -1 for the size of the change
  uint64_t top;    // the most rows; 0 for all, and UINT64_MAX for what suits the format
  bool normalizes; // scales the old profile to about the total of the new one
  const char *old_executable, *new_executable; // in place of --exe; each may be null
  struct pk_page_options page;
};

static inline void pk_diff_options_cleanup(struct pk_diff_options *options) {
  free((void *)options->page.source_folders.data);
}

// Checks that the options go together, and tells the profiles what to keep when they read.
struct pk_error *pk_diff_prepare(const struct pk_diff_options *options,
                                 struct pk_profiles *profiles);

// For two finished profiles, the old one first. It fails if they cannot be compared in the metric.
struct pk_error *pk_diff_write(const struct pk_diff_options *options, struct pk_profiles *profiles,
                               struct pk_output *output);

#endif

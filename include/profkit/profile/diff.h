// Two profiles, joined by name. They are finished, and share their pool of names.
#ifndef PROFKIT_PROFILE_DIFF_H
#define PROFKIT_PROFILE_DIFF_H

#include "profkit/profile/metric.h"
#include "profkit/support/table.h"

// Beside each pk_report_format.
enum { PK_DIFF_MARKDOWN = PK_REPORT_JSON + 1 };

struct pk_diff {
  const struct pk_costs *old, *new;
  int metric;
};

// An error if the two cannot be compared in that metric.
struct pk_error *pk_diff_check(const struct pk_diff *diff);

// Scales all costs and calls by the same factor, so that they come to about this total.
void pk_costs_scale(struct pk_costs *costs, uint64_t total);

// By size of change; at most `top` rows.
struct pk_error *pk_diff_write(const struct pk_diff *diff, size_t top, int format,
                               struct pk_output *output);

#endif

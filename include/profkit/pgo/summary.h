// The distribution of a profile's counts, from which compilers take what is hot.
// Memory: the distinct counts, while they are gathered.
#ifndef PROFKIT_PGO_SUMMARY_H
#define PROFKIT_PGO_SUMMARY_H

#include "profkit/support/base/error.h"
#include "profkit/support/base/idmap.h"
#include "profkit/support/base/sort.h"

enum { PK_MAX_CUTOFFS = 32, PK_CUTOFF_SCALE = 1000000 };

// The largest `counts` counts, none below `min_count`, make up `cutoff` millionths of the sum.
struct pk_cutoff {
  uint64_t cutoff, min_count, counts;
};

struct pk_summary {
  uint64_t sum, max_count, counts, functions;
  uint64_t max_head;     // of the functions' head samples, or of their first counters
  uint64_t max_internal; // of the other counters; 0 in a sample profile
  size_t cutoff_count;   // 0 if there is no summary
  struct pk_cutoff cutoffs[PK_MAX_CUTOFFS];
};

// Gathers a summary. All zeros is empty. Its user sets the members of `summary` that depend on
// functions, and may set the cutoffs, in ascending order.
struct pk_histogram {
  struct pk_summary summary;
  bool sum_wraps; // at 2^64, as it does in an instrumentation profile
  struct pk_idmap counts;
  PK_VECTOR(struct pk_keyed) bins; // a count, and how often it occurs
};

void pk_histogram_cleanup(struct pk_histogram *histogram);

static inline void pk_histogram_add(struct pk_histogram *histogram, uint64_t count) {
  uint32_t bin = pk_idmap_intern(&histogram->counts, count);
  if (bin == histogram->bins.size)
    PK_PUSH(histogram->bins, (struct pk_keyed){count, 0});
  histogram->bins.data[bin].value++;
}

// Nothing can be added afterwards.
struct pk_summary pk_histogram_summarize(struct pk_histogram *histogram);

struct pk_threshold {
  uint64_t cutoff;
  uint64_t count; // a fixed threshold, or UINT64_MAX to take the one at the cutoff
};

#define PK_DEFAULT_HOT_THRESHOLD {990000, UINT64_MAX}

#define PK_HOT_THRESHOLD_OPTIONS(hot)                                                              \
  {"profile-summary-cutoff-hot", 0, "N", "hot counts make up N millionths (default: 990000)",      \
   .count = &(hot).cutoff},                                                                        \
  {                                                                                                \
    "profile-summary-hot-count", 0, "N", "a fixed threshold for hot", .count = &(hot).count        \
  }

struct pk_error *pk_find_threshold(const struct pk_summary *summary, struct pk_threshold threshold,
                                   uint64_t *count);

// These two give the text of `llvm-profdata show`.
void pk_put_summary_totals(struct pk_buffer *out, const struct pk_summary *summary);
void pk_put_summary_cutoffs(struct pk_buffer *out, const struct pk_summary *summary);

#endif

#include "profkit/pgo/summary.h"

#include <inttypes.h>

static const uint32_t usual_cutoffs[] = {
    10000,  100000, 200000, 300000, 400000, 500000, 600000, 700000,
    800000, 900000, 950000, 990000, 999000, 999900, 999990, 999999,
};

void pk_histogram_cleanup(struct pk_histogram *histogram) {
  pk_idmap_cleanup(&histogram->counts);
  free(histogram->bins.data);
}

static pk_u128 add_bin(const struct pk_histogram *histogram, pk_u128 sum, struct pk_keyed bin) {
  sum += (pk_u128)bin.key * bin.value;
  return histogram->sum_wraps ? (uint64_t)sum : sum;
}

struct pk_summary pk_histogram_summarize(struct pk_histogram *histogram) {
  struct pk_summary summary = histogram->summary;
  if (!summary.cutoff_count)
    for (size_t i = 0; i < PK_COUNT(usual_cutoffs); i++)
      summary.cutoffs[summary.cutoff_count++].cutoff = usual_cutoffs[i];
  pk_sort_keyed(histogram->bins.data, histogram->bins.size);
  pk_u128 sum = 0;
  PK_FOR_EACH (bin, histogram->bins) {
    sum = add_bin(histogram, sum, *bin);
    summary.counts += bin->value;
    summary.max_count = bin->key;
  }
  summary.sum = (uint64_t)PK_MIN(sum, UINT64_MAX);

  struct pk_cutoff reached = {0};
  pk_u128 taken = 0;
  size_t untaken = histogram->bins.size;
  for (size_t i = 0; i < summary.cutoff_count; i++) {
    reached.cutoff = summary.cutoffs[i].cutoff;
    while (untaken && taken < sum * reached.cutoff / PK_CUTOFF_SCALE) {
      struct pk_keyed bin = histogram->bins.data[--untaken];
      taken = add_bin(histogram, taken, bin);
      reached.min_count = bin.key;
      reached.counts += bin.value;
    }
    summary.cutoffs[i] = reached;
  }
  return summary;
}

struct pk_error *pk_find_threshold(const struct pk_summary *summary, struct pk_threshold threshold,
                                   uint64_t *count) {
  *count = threshold.count;
  if (threshold.count != UINT64_MAX)
    return NULL;
  for (size_t i = 0; i < summary->cutoff_count; i++) {
    *count = summary->cutoffs[i].min_count;
    if (summary->cutoffs[i].cutoff >= threshold.cutoff)
      return NULL;
  }
  return pk_error_new("the cutoff %" PRIu64 " is above the largest in the summary",
                      threshold.cutoff);
}

void pk_put_summary_totals(struct pk_buffer *out, const struct pk_summary *summary) {
  pk_put_format(out,
                "Total functions: %" PRIu64 "\nMaximum function count: %" PRIu64
                "\nMaximum internal block count: %" PRIu64 "\nTotal number of blocks: %" PRIu64
                "\nTotal count: %" PRIu64 "\n",
                summary->functions, summary->max_head, summary->max_internal, summary->counts,
                summary->sum);
}

void pk_put_summary_cutoffs(struct pk_buffer *out, const struct pk_summary *summary) {
  pk_put(out, "Detailed summary:\n");
  for (size_t i = 0; i < summary->cutoff_count; i++) {
    struct pk_cutoff entry = summary->cutoffs[i];
    float share = summary->counts ? 100.F * (float)entry.counts / (float)summary->counts : 0;
    pk_put_format(out,
                  "%" PRIu64 " blocks (%.2f%%) with count >= %" PRIu64
                  " account for %0.6g%% of the total counts.\n",
                  entry.counts, (double)share, entry.min_count,
                  (double)((float)entry.cutoff / (float)PK_CUTOFF_SCALE * 100));
  }
}

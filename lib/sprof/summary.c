#include "profkit/sprof/summary.h"

#include "profkit/support/idmap.h"
#include "profkit/support/sort.h"

static const uint32_t cutoffs[PK_SPROF_CUTOFFS] = {
    10000,  100000, 200000, 300000, 400000, 500000, 600000, 700000,
    800000, 900000, 950000, 990000, 999000, 999900, 999990, 999999,
};

struct histogram {
  struct pk_idmap counts;
  PK_VECTOR(struct pk_keyed) bins; // count, and how often it occurs
  struct pk_sprof_summary summary;
};

static void histogram_cleanup(struct histogram *histogram) {
  pk_idmap_cleanup(&histogram->counts);
  free(histogram->bins.data);
}

static void count_body(struct histogram *histogram, const struct pk_sprof_entry *frame) {
  PK_SPROF_FOR_EACH (child, frame) {
    if (pk_sprof_kind(child) == PK_SPROF_BODY) {
      uint32_t bin = pk_idmap_intern(&histogram->counts, child->count);
      if (bin == histogram->bins.size)
        PK_PUSH(histogram->bins, (struct pk_keyed){child->count, 0});
      histogram->bins.data[bin].value++;
    } else if (child->span > 1 && !(PK_SPROF_DETAILS(child).attributes & PK_SPROF_ALSO_IN_BASE)) {
      count_body(histogram, child);
    }
  }
}

static void count_function(struct histogram *histogram, const struct pk_sprof_entry *frame) {
  struct pk_sprof_summary *summary = &histogram->summary;
  summary->functions++;
  summary->max_head = PK_MAX(summary->max_head, PK_SPROF_DETAILS(frame).head);
  count_body(histogram, frame);
}

static void count_by_leaf(struct histogram *histogram, const struct pk_sprof_names *names,
                          const struct pk_sprof_frames *frames) {
  PK_AUTO_VECTOR(struct pk_keyed) by_leaf = {0};
  for (size_t i = 0; i < frames->size; i++)
    PK_PUSH(by_leaf, (struct pk_keyed){frames->data[i]->name, i});
  pk_sort_keyed(by_leaf.data, by_leaf.size);

  PK_AUTO(pk_sprof_batch) batch = {.names = names};
  for (size_t i = 0; i < by_leaf.size;) {
    pk_sprof_batch_clear(&batch, names);
    for (uint64_t leaf = by_leaf.data[i].key; i < by_leaf.size && by_leaf.data[i].key == leaf; i++)
      pk_sprof_batch_add(&batch, frames->data[by_leaf.data[i].value], 0);
    pk_sprof_batch_normalize(&batch, PK_SPROF_FIRST_ATTRIBUTES);
    count_function(histogram, pk_sprof_batch_frame(&batch, batch.functions.data));
  }
}

struct pk_sprof_summary pk_sprof_summarize(const struct pk_sprof *profile,
                                           const struct pk_sprof_frames *frames) {
  PK_AUTO(histogram) histogram = {0};
  if (profile->traits.is_context_sensitive)
    count_by_leaf(&histogram, profile->names, frames);
  else
    PK_FOR_EACH (frame, *frames)
      count_function(&histogram, *frame);
  pk_sort_keyed(histogram.bins.data, histogram.bins.size);

  struct pk_sprof_summary summary = histogram.summary;
  pk_u128 sum = 0;
  PK_FOR_EACH (bin, histogram.bins) {
    sum += (pk_u128)bin->key * bin->value;
    summary.counts += bin->value;
    summary.max_count = bin->key;
  }
  summary.sum = (uint64_t)PK_MIN(sum, UINT64_MAX);

  struct pk_sprof_cutoff reached = {0};
  pk_u128 taken = 0;
  size_t untaken = histogram.bins.size;
  for (size_t i = 0; i < PK_SPROF_CUTOFFS; i++) {
    reached.cutoff = cutoffs[i];
    while (untaken && taken < sum * cutoffs[i] / PK_SPROF_CUTOFF_SCALE) {
      struct pk_keyed bin = histogram.bins.data[--untaken];
      taken += (pk_u128)bin.key * bin.value;
      reached.min_count = bin.key;
      reached.counts += bin.value;
    }
    summary.cutoffs[i] = reached;
  }
  return summary;
}

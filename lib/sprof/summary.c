#include "profkit/sprof/summary.h"

#include "profkit/support/base/sort.h"

static void count_body(struct pk_histogram *histogram, const struct pk_sprof_entry *frame) {
  PK_SPROF_FOR_EACH (child, frame) {
    if (pk_sprof_kind(child) == PK_SPROF_BODY) {
      pk_histogram_add(histogram, child->count);
    } else if (child->span > 1 && !(PK_SPROF_DETAILS(child).attributes & PK_SPROF_ALSO_IN_BASE)) {
      count_body(histogram, child);
    }
  }
}

static void count_function(struct pk_histogram *histogram, const struct pk_sprof_entry *frame) {
  struct pk_summary *summary = &histogram->summary;
  summary->functions++;
  summary->max_head = PK_MAX(summary->max_head, PK_SPROF_DETAILS(frame).head);
  count_body(histogram, frame);
}

static void count_by_leaf(struct pk_histogram *histogram, const struct pk_sprof_names *names,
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

struct pk_summary pk_sprof_summarize(const struct pk_sprof *profile,
                                     const struct pk_sprof_frames *frames,
                                     const struct pk_sprof_summary_options *options) {
  PK_AUTO(pk_histogram) histogram = {0};
  if (profile->traits.is_context_sensitive && options->adds_up_contexts)
    count_by_leaf(&histogram, profile->names, frames);
  else
    PK_FOR_EACH (frame, *frames)
      count_function(&histogram, *frame);
  return pk_histogram_summarize(&histogram);
}

struct pk_summary pk_sprof_get_summary(const struct pk_sprof *profile,
                                       const struct pk_sprof_frames *frames,
                                       const struct pk_sprof_summary_options *options) {
  return profile->stored_summary.cutoff_count ? profile->stored_summary
                                              : pk_sprof_summarize(profile, frames, options);
}

struct pk_sprof_blocks pk_sprof_measure_blocks(const struct pk_sprof_entry *frame) {
  struct pk_sprof_blocks blocks = {0};
  PK_SPROF_FOR_ALL (entry, frame) {
    uint64_t count = pk_sprof_kind(entry) == PK_SPROF_BODY ? entry->count : 0;
    blocks.sum = pk_add_capped(blocks.sum, count);
    blocks.max = PK_MAX(blocks.max, count);
  }
  return blocks;
}

uint64_t pk_sprof_estimate_entries(const struct pk_sprof_entry *frame, bool is_context) {
  if (is_context && PK_SPROF_DETAILS(frame).head)
    return PK_SPROF_DETAILS(frame).head;
  const struct pk_sprof_entry *first = frame + PK_SPROF_FRAME_SIZE, *end = frame + frame->span,
                              *inlinee = first;
  while (inlinee < end && inlinee->key < PK_SPROF_INLINEE)
    inlinee++;
  bool has_inlinee = inlinee < end && pk_sprof_kind(inlinee) == PK_SPROF_INLINEE;
  uint64_t count = 0;
  if (first < inlinee && (!has_inlinee || first->key < pk_sprof_location_of(inlinee)))
    count = first->count;
  else if (has_inlinee)
    for (const struct pk_sprof_entry *next = inlinee; next < end && next->key == inlinee->key;
         next += next->span)
      count = pk_add_capped(count, pk_sprof_estimate_entries(next, false));
  return count ? count : frame->count > 0;
}

static struct pk_error *refuse_threshold(struct pk_threshold given, struct pk_threshold usual,
                                         const char *kind, const char *user) {
  if (user && given.cutoff != usual.cutoff)
    return pk_error_new("--profile-summary-cutoff-%s only applies to %s", kind, user);
  if (user && given.count != usual.count)
    return pk_error_new("--profile-summary-%s-count only applies to %s", kind, user);
  return NULL;
}

struct pk_error *pk_sprof_refuse_unused_thresholds(const struct pk_sprof_summary_options *options,
                                                   const char *hot_user, const char *cold_user) {
  const struct pk_sprof_summary_options usual = PK_SPROF_DEFAULT_SUMMARY;
  PK_TRY(refuse_threshold(options->hot, usual.hot, "hot", hot_user));
  return refuse_threshold(options->cold, usual.cold, "cold", cold_user);
}

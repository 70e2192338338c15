#include "profkit/sprof/profile.h"

#include <inttypes.h>

static void release_variants(struct pk_sprof *profile) {
  PK_FOR_EACH (frame, profile->checksum_variants)
    free(*frame);
  free((void *)profile->checksum_variants.data);
  pk_idmap_cleanup(&profile->checksums);
  pk_idmap_cleanup(&profile->variant_ids);
  memset(&profile->checksum_variants, 0, sizeof profile->checksum_variants);
  profile->checksums = profile->variant_ids = (struct pk_idmap){0};
}

void pk_sprof_clear_frames(struct pk_sprof *profile) {
  PK_FOR_EACH (frame, profile->by_key)
    pk_sprof_free_frame(profile, *frame);
  profile->by_key.size = 0;
  free(profile->block.data);
  profile->block = (struct pk_sprof_entries){0};
}

void pk_sprof_cleanup(struct pk_sprof *profile) {
  pk_sprof_clear_frames(profile);
  free((void *)profile->by_key.data);
  pk_strpool_free(profile->symbol_list);
  free(profile->timestamps.data);
  release_variants(profile);
}

void pk_sprof_add_symbol(struct pk_sprof *profile, struct pk_str name) {
  if (!profile->symbol_list)
    profile->symbol_list = pk_strpool_new();
  pk_strpool_intern(profile->symbol_list, name);
}

void pk_sprof_unfold(struct pk_sprof *profile, struct pk_sprof_batch *batch) {
  pk_sprof_batch_clear(batch, profile->names);
  batch->traits = profile->traits;
  PK_AUTO(pk_sprof_frames) frames = pk_sprof_rank(profile);
  PK_FOR_EACH (frame, frames)
    pk_sprof_batch_add(batch, *frame, (uint32_t)(*frame)->key);
  pk_sprof_clear_frames(profile);
  for (uint32_t name = 0; name < profile->timestamps.size; name++)
    if (profile->timestamps.data[name])
      PK_PUSH(batch->timestamps, (struct pk_sprof_timestamp){name, profile->timestamps.data[name]});
  profile->timestamps.size = 0;
  PK_FOR_EACH (frame, profile->checksum_variants)
    pk_sprof_batch_add(batch, *frame, (uint32_t)(*frame)->key);
  release_variants(profile);
  batch->prefers_hottest = profile->keeps_checksum_variants;
  PK_FOR_EACH (function, batch->functions)
    function->is_disordered = profile->keeps_checksum_variants;
}

void pk_sprof_refold(struct pk_sprof *profile, struct pk_sprof_batch *batch) {
  pk_sprof_batch_normalize(batch, PK_SPROF_FIRST_ATTRIBUTES);
  pk_sprof_fold(profile, batch);
  pk_sprof_batch_report_merge_status(batch, NULL);
}

void pk_sprof_hash_names(struct pk_sprof *profile) {
  if (profile->traits.is_md5)
    return;
  PK_AUTO(pk_sprof_batch) batch = {0};
  PK_AUTO(pk_sprof_hasher) hasher = {0};
  pk_sprof_unfold(profile, &batch);
  pk_sprof_batch_hash_names(&batch, &hasher);
  profile->traits = batch.traits;
  pk_sprof_fold(profile, &batch);
}

uint64_t pk_sprof_count_samples(const struct pk_sprof *profile) {
  uint64_t samples = profile->mismatches.functions;
  PK_FOR_EACH (frame, profile->by_key)
    samples = pk_add_capped(samples, *frame ? (*frame)->count : 0);
  return samples;
}

void pk_sprof_describe_mismatches(const struct pk_sprof *profile, uint64_t samples,
                                  struct pk_buffer *out) {
  uint64_t mismatched = pk_sprof_count_mismatched(profile);
  samples = PK_MAX(samples, mismatched);
  pk_put_format(out,
                "hash mismatches leave out %" PRIu64 " of %" PRIu64 " samples (%.1f%%), as the "
                "profiles come from different builds",
                mismatched, samples, 100 * (double)mismatched / (double)samples);
}

// Each mismatch was reported when its input was folded in.
void pk_sprof_keep_hottest_variants(struct pk_sprof *profile) {
  if (!profile->keeps_checksum_variants)
    return;
  PK_AUTO(pk_sprof_batch) batch = {0};
  pk_sprof_unfold(profile, &batch);
  profile->keeps_checksum_variants = false;
  pk_sprof_batch_normalize(&batch, PK_SPROF_FIRST_ATTRIBUTES);
  pk_sprof_fold(profile, &batch);
}

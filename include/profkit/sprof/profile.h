// A sample profile: sorted top-level frames by name, or by calling context. A key has one frame,
// which the profile owns; the names are borrowed. Memory: the distinct lines, callees and inlinees
// of all that was added.
#ifndef PROFKIT_SPROF_PROFILE_H
#define PROFKIT_SPROF_PROFILE_H

#include "profkit/sprof/batch.h"
#include "profkit/support/base/idmap.h"

struct pk_sprof {
  const struct pk_sprof_names *names;
  struct pk_sprof_traits traits;
  PK_VECTOR(struct pk_sprof_entry *) by_key; // null where a key has no frame
  struct pk_sprof_entries block;  // an adopted batch's; frames outside it are allocated one by one
  struct pk_strpool *symbol_list; // null if there is none
  struct pk_summary stored_summary; // if it was loaded from one file that had one
  struct pk_u64_vector timestamps;  // by name: the earliest, or 0
  struct pk_sprof_mismatches mismatches;

  // While this is set, frames with different checksums are added up apart: inlinees side by side,
  // and top-level frames after the first in `checksum_variants`.
  bool keeps_checksum_variants;
  struct pk_idmap checksums, variant_ids;
  PK_VECTOR(struct pk_sprof_entry *) checksum_variants;
};

static inline const struct pk_sprof_entry *pk_sprof_find(const struct pk_sprof *profile,
                                                         uint64_t key) {
  return key < profile->by_key.size ? profile->by_key.data[key] : NULL;
}

static inline bool pk_sprof_is_in_block(const struct pk_sprof *profile,
                                        const struct pk_sprof_entry *frame) {
  return (uintptr_t)frame - (uintptr_t)profile->block.data < profile->block.size * sizeof *frame;
}

// For a frame that leaves `by_key`.
static inline void pk_sprof_free_frame(const struct pk_sprof *profile,
                                       const struct pk_sprof_entry *frame) {
  if (!pk_sprof_is_in_block(profile, frame))
    free((void *)frame);
}

// Frees all top-level frames.
void pk_sprof_clear_frames(struct pk_sprof *profile);

void pk_sprof_add_symbol(struct pk_sprof *profile, struct pk_str name);

void pk_sprof_cleanup(struct pk_sprof *profile);

// Adds the frames and symbol list of a normalized batch, and sets its functions' merge status. A
// frame keeps its first checksum and attributes; one with another checksum is left out.
void pk_sprof_fold(struct pk_sprof *profile, struct pk_sprof_batch *batch);

// The same for a profile that has no frames yet, without copying any. The batch loses its entries,
// so report on it first.
void pk_sprof_adopt(struct pk_sprof *profile, struct pk_sprof_batch *batch);

// Empties the profile of its frames, into a cleared batch, in the order of pk_sprof_rank.
void pk_sprof_unfold(struct pk_sprof *profile, struct pk_sprof_batch *batch);

// Normalizes a transform's batch, folds it in, and reports overflows and mismatches.
void pk_sprof_refold(struct pk_sprof *profile, struct pk_sprof_batch *batch);

// Gives the profile MD5 names, if it has none yet.
void pk_sprof_hash_names(struct pk_sprof *profile);
// Of the frames that differ only in their checksums, keeps the one with the largest total.
void pk_sprof_keep_hottest_variants(struct pk_sprof *profile);

enum pk_sprof_file_rule {
  PK_SPROF_COMPLETE_FILES, // a name without a source file gets that of its symbol, if it has only
                           // one
  PK_SPROF_NEEDED_FILES,   // only symbols that are in several files keep them
  PK_SPROF_DROP_FILES,
};

// Functions whose names become equal add up. All profiles that share the names count.
void pk_sprof_settle_source_files(struct pk_sprof *profile, enum pk_sprof_file_rule rule);

// The sum of the top-level totals, with those of the functions that mismatches left out.
uint64_t pk_sprof_count_samples(const struct pk_sprof *profile);
// Says what share of that many samples was left out for mismatches.
void pk_sprof_describe_mismatches(const struct pk_sprof *profile, uint64_t samples,
                                  struct pk_buffer *out);
static inline uint64_t pk_sprof_count_mismatched(const struct pk_sprof *profile) {
  return pk_add_capped(profile->mismatches.functions, profile->mismatches.inlinees);
}

PK_DEFINE_VECTOR(pk_sprof_frames, const struct pk_sprof_entry *)

// The top-level frames by total descending, then by key.
struct pk_sprof_frames pk_sprof_rank(const struct pk_sprof *profile);

// The callees of a body line by count descending, then by name. `end` is that of its frame.
void pk_sprof_rank_callees(const struct pk_sprof_names *names, const struct pk_sprof_entry *line,
                           const struct pk_sprof_entry *end, struct pk_sprof_frames *callees);

#endif

// Gathers what each input tells of the compiler that made it.
#include "profkit/iprof/version.h"

#include "profkit/iprof/write.h"

// The version that every compiler opens which can have made the profile; 0 for text.
static uint32_t find_own_version(const struct pk_iprof *profile) {
  if (profile->format != PK_IPROF_RAW)
    return profile->version;
  switch (profile->version) {
  case 11:
    return PK_IPROF_OF_LLVM_22;
  case 10:
    return PK_IPROF_OF_LLVM_19;
  case 9:
    return PK_IPROF_SINCE_BITMAPS;
  default:
    return PK_IPROF_OLDEST_INDEXED;
  }
}

// The hash of a short function lists its statements, in six bits each, by numbers from 1 to 32.
static bool is_digest(uint64_t hash) {
  if (hash <= UINT32_MAX)
    return false;
  for (; hash; hash >>= 6)
    if ((hash & 63) - 1 >= 32)
      return true;
  return false;
}

static void add_hash(struct pk_iprof_hashes *hashes, const struct pk_iprof_record *record) {
  if (record->hash >> 60) {
    hashes->has_long = true;
    hashes->has_old_clang |= !pk_str_starts_with(pk_iprof_name(record), PK_STR("_R"));
  }
  if (hashes->digest_count == PK_IPROF_DIGESTS_TO_TELL || !is_digest(record->hash))
    return;
  for (size_t i = 0; i < hashes->digest_count; i++)
    if (hashes->digests[i] == record->hash)
      return;
  hashes->digests[hashes->digest_count++] = record->hash;
}

static void add_table(struct pk_iprof_origin *origin, const struct pk_iprof *profile,
                      const struct pk_iprof_table *table) {
  struct pk_iprof_hashes own = {0};
  bool has_bitmaps = false;
  PK_FOR_EACH (record, table->records) {
    has_bitmaps |= record->bitmap_size > 0;
    origin->has_vtables |= record->site_counts[PK_IPROF_VTABLES] > 0;
    if (!(profile->flags & PK_IPROF_IR)) {
      add_hash(&own, record);
      add_hash(&origin->hashes, record);
    }
  }
  uint32_t version = find_own_version(profile);
  if (version == PK_IPROF_OF_LLVM_19 && !own.has_long &&
      own.digest_count == PK_IPROF_DIGESTS_TO_TELL) {
    origin->has_llvm_22 |= profile->format == PK_IPROF_RAW;
    origin->has_chosen_12 |= profile->format == PK_IPROF_INDEXED;
  }
  origin->has_bitmaps |= has_bitmaps;
  origin->has_old_mcdc |= has_bitmaps && version == PK_IPROF_SINCE_BITMAPS;
  origin->has_new_mcdc |= has_bitmaps && version > PK_IPROF_SINCE_BITMAPS;
}

// Either may be 0, for none.
static uint32_t older(uint32_t a, uint32_t b) { return a && b ? PK_MIN(a, b) : PK_MAX(a, b); }

struct pk_error *pk_iprof_origin_add(struct pk_iprof_origin *origin,
                                     const struct pk_iprof *profile) {
  uint32_t version = find_own_version(profile);
  if (!pk_iprof_has_records(profile)) {
    origin->version_of_empty = older(origin->version_of_empty, version);
    return NULL;
  }
  struct pk_iprof_origin joined = *origin;
  PK_FOR_EACH (module, profile->modules)
    if (!module->table->plan.is_made)
      add_table(&joined, profile, module->table);
  if (joined.has_old_mcdc && joined.has_new_mcdc)
    return pk_error_new("MC/DC data of clang 18 cannot be merged with that of later releases, "
                        "which number it otherwise");
  joined.has_records = true;
  joined.opened_by_all = older(joined.opened_by_all, version);
  joined.has_indexed |= profile->format == PK_IPROF_INDEXED;
  joined.has_raw_10 |= profile->format == PK_IPROF_RAW && version == PK_IPROF_OF_LLVM_19;
  joined.has_llvm_22 |= version >= PK_IPROF_OF_LLVM_22;
  *origin = joined;
  return NULL;
}

#include "profkit/iprof/version.h"

#include "profkit/iprof/write.h"
#include "profkit/support/base/diagnostics.h"

#include <inttypes.h>

enum { OLDEST_RELEASE = 12, VERSION_OF_LLVM_19 = 12 };

// A front-end hash is a digest if the function has over ten statements that branch. From LLVM 22 on
// clang clears its top four bits, which in a digest of an older clang are clear one time in 16.
enum { DIGESTS_TO_TELL = 3 };

struct pk_error *pk_iprof_version_of_release(const char *release, uint32_t *version) {
  static const uint8_t versions[] = {7, 7, 7, 8, 9, 10, 11, 12, 12, 12};
  struct pk_str rest = pk_str_of(release);
  uint64_t major;
  if (!pk_parse_u64(pk_str_take_until(&rest, '.'), &major) || major < OLDEST_RELEASE)
    return pk_error_new("--for: '%s' is no LLVM release from %d on; `clang --version` and "
                        "`rustc -vV` give it",
                        release, OLDEST_RELEASE);
  major -= OLDEST_RELEASE;
  *version = major < PK_COUNT(versions) ? versions[major] : PK_IPROF_NEWEST_INDEXED;
  return NULL;
}

// The version that every compiler opens which can have made the profile; 0 for text.
static uint32_t find_own_version(const struct pk_iprof *profile) {
  if (profile->format != PK_IPROF_RAW)
    return profile->version;
  switch (profile->version) {
  case 11:
    return PK_IPROF_SINCE_SHORT_HASHES;
  case 10:
    return VERSION_OF_LLVM_19;
  case 9:
    return PK_IPROF_SINCE_BITMAPS;
  default:
    return PK_IPROF_OLDEST_INDEXED;
  }
}

struct pk_error *pk_iprof_origin_add(struct pk_iprof_origin *origin,
                                     const struct pk_iprof *profile) {
  uint32_t version = find_own_version(profile);
  if (!version)
    return NULL;
  bool has_bitmaps = false;
  PK_FOR_EACH (module, profile->modules)
    has_bitmaps |= module->bitmaps.size > 0;
  bool has_old_mcdc = origin->has_old_mcdc || (has_bitmaps && version < PK_IPROF_SINCE_NEW_MCDC);
  bool has_new_mcdc = origin->has_new_mcdc || (has_bitmaps && version >= PK_IPROF_SINCE_NEW_MCDC);
  if (has_old_mcdc && has_new_mcdc)
    return pk_error_new("MC/DC data of clang 18 cannot be merged with that of later releases, "
                        "which number it otherwise");
  origin->has_old_mcdc = has_old_mcdc;
  origin->has_new_mcdc = has_new_mcdc;
  origin->opened_by_all = origin->opened_by_all ? PK_MIN(origin->opened_by_all, version) : version;
  origin->has_indexed |= profile->format == PK_IPROF_INDEXED;
  origin->has_raw_10 |= profile->format == PK_IPROF_RAW && version == VERSION_OF_LLVM_19;
  origin->has_llvm_22 |= version >= PK_IPROF_SINCE_SHORT_HASHES;
  return NULL;
}

// What a sum holds that bears on the version.
struct content {
  bool has_bitmaps, has_vtables, has_traces;
  bool is_front_end;
  bool has_long_hash; // a front-end hash with one of its top bits set
  size_t digests;     // distinct ones, up to DIGESTS_TO_TELL
};

// The hash of a short function lists its statements, in six bits each, by numbers from 1 to 32.
static bool is_digest(uint64_t hash) {
  if (hash <= UINT32_MAX)
    return false;
  for (; hash; hash >>= 6)
    if ((hash & 63) - 1 >= 32)
      return true;
  return false;
}

static struct content survey(const struct pk_iprof *sum) {
  struct content content = {.is_front_end = !(sum->flags & PK_IPROF_IR),
                            .has_traces = sum->flags & PK_IPROF_TEMPORAL};
  PK_AUTO(pk_idmap) digests = {0};
  PK_FOR_EACH (module, sum->modules) {
    PK_FOR_EACH (record, module->table->records) {
      content.has_bitmaps |= record->bitmap_size > 0;
      content.has_vtables |= record->site_counts[PK_IPROF_VTABLES] > 0;
      content.has_long_hash |= content.is_front_end && record->hash >> 60;
      if (content.is_front_end && digests.keys.size < DIGESTS_TO_TELL && is_digest(record->hash))
        pk_idmap_intern(&digests, record->hash);
    }
  }
  content.digests = digests.keys.size;
  return content;
}

// Whether functions are lost unless the version is that of LLVM 22.
static bool has_short_hashes(const struct pk_iprof_origin *origin, const struct content *content) {
  if (content->has_long_hash || !content->digests)
    return false;
  bool may_be_llvm_22 =
      !origin->opened_by_all || (origin->opened_by_all == VERSION_OF_LLVM_19 && origin->has_raw_10);
  return origin->has_llvm_22 || (may_be_llvm_22 && content->digests == DIGESTS_TO_TELL);
}

static uint32_t choose_for_hashes(const struct pk_iprof_origin *origin,
                                  const struct content *content, uint32_t (*ask)(void)) {
  uint32_t known = origin->opened_by_all;
  if (content->is_front_end && content->digests && origin->has_llvm_22 &&
      known < PK_IPROF_SINCE_SHORT_HASHES &&
      (content->has_long_hash || known < VERSION_OF_LLVM_19)) {
    pk_warn("the inputs are from LLVM 22 or later and from an earlier release, whose clangs hash "
            "functions differently; the result is for the earlier, unless --for=22 is given");
    return known;
  }
  if (has_short_hashes(origin, content))
    return PK_IPROF_SINCE_SHORT_HASHES;
  bool may_be_any = content->is_front_end && !content->has_long_hash;
  if (known && !(known == VERSION_OF_LLVM_19 && origin->has_raw_10 && may_be_any))
    return known;
  uint32_t least = known ? known : PK_IPROF_OLDEST_INDEXED;
  uint32_t most = content->has_long_hash ? VERSION_OF_LLVM_19 : PK_IPROF_NEWEST_INDEXED;
  uint32_t asked = ask && !origin->has_indexed ? ask() : 0;
  if (asked >= least)
    return PK_MIN(asked, most);
  if (may_be_any && content->digests)
    pk_warn("the profile is too small to tell which clang made it; if that is 22 or later, give "
            "--for=22, or -fprofile-instr-use will pass over its longest functions");
  return least;
}

static uint32_t choose_from_inputs(const struct pk_iprof *sum, const struct pk_iprof_origin *origin,
                                   const struct content *content, uint32_t (*ask)(void)) {
  uint32_t version = choose_for_hashes(origin, content, ask);
  if (origin->has_old_mcdc)
    return PK_IPROF_SINCE_BITMAPS;
  if (content->has_traces)
    version = PK_MAX(version, PK_IPROF_SINCE_TRACES);
  // Bitmaps in text are taken for clang 18's only if that is the release to follow.
  if (origin->has_new_mcdc || (content->has_bitmaps && version != PK_IPROF_SINCE_BITMAPS) ||
      content->has_vtables || sum->flags & PK_IPROF_LOOP_ENTRIES)
    version = PK_MAX(version, VERSION_OF_LLVM_19);
  return version;
}

static struct pk_error *follow_request(const struct pk_iprof_origin *origin,
                                       const struct content *content,
                                       struct pk_iprof_version_request request, uint32_t *version) {
  *version = request.version;
  if (origin->has_new_mcdc && *version == PK_IPROF_SINCE_BITMAPS)
    return pk_error_new("%s: version 11 means clang 18's MC/DC data, and this is of a later "
                        "release, so llvm-cov would find no condition covered; leave the flag out",
                        request.flag);
  if (origin->has_old_mcdc && *version > PK_IPROF_SINCE_BITMAPS) {
    pk_note("%s: writing version 11, since only that tells a later LLVM how to read the MC/DC data "
            "of clang 18",
            request.flag);
    *version = PK_IPROF_SINCE_BITMAPS;
  }
  if (*version < PK_IPROF_SINCE_SHORT_HASHES && origin->opened_by_all &&
      has_short_hashes(origin, content))
    pk_warn("%s: the inputs seem to be from clang 22 or later; with version %" PRIu32
            ", -fprofile-instr-use will pass over their longest functions",
            request.flag, *version);
  return NULL;
}

struct pk_error *pk_iprof_choose_version(const struct pk_iprof *sum,
                                         const struct pk_iprof_origin *origin,
                                         struct pk_iprof_version_request request, uint32_t *version,
                                         bool *is_lossy) {
  struct content content = survey(sum);
  if (request.version)
    PK_TRY(follow_request(origin, &content, request, version));
  else
    *version = choose_from_inputs(sum, origin, &content, request.ask);
  const struct {
    bool is_there;
    uint32_t since;
    const char *name;
  } parts[] = {{content.has_bitmaps, PK_IPROF_SINCE_BITMAPS, "MC/DC bitmaps"},
               {content.has_traces, PK_IPROF_SINCE_TRACES, "temporal traces"},
               {content.has_vtables, PK_IPROF_SINCE_VTABLES, "vtable counts"}};
  for (size_t i = 0; i < PK_COUNT(parts); i++) {
    if (parts[i].is_there && *version < parts[i].since) {
      pk_warn("version %" PRIu32 " cannot hold %s, so they are left out", *version, parts[i].name);
      *is_lossy = true;
    }
  }
  return NULL;
}

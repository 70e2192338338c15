#include "profkit/iprof/version.h"

#include "profkit/iprof/write.h"
#include "profkit/support/base/diagnostics.h"

#include <inttypes.h>

enum { OLDEST_RELEASE = 12 };

#define LOSES_FUNCTIONS "-fprofile-instr-use will pass over the longer functions"

struct pk_error *pk_iprof_version_of_release(const char *release, uint32_t *version) {
  static const uint8_t versions[] = {7, 7, 7, 8, 9, 10, 11, 12, 12, 12};
  struct pk_str rest = pk_str_of(release);
  uint64_t major;
  if (!pk_parse_u64(pk_str_take_until(&rest, '.'), &major) || major < OLDEST_RELEASE)
    return pk_error_new(
        "'%s' is no LLVM release from %d on; `clang --version` and `rustc -vV` give it", release,
        OLDEST_RELEASE);
  major -= OLDEST_RELEASE;
  *version = major < PK_COUNT(versions) ? versions[major] : PK_IPROF_NEWEST_INDEXED;
  return NULL;
}

// Whether some functions are found only under the version of LLVM 22. One input may show that, or
// the digests of all together.
static bool has_short_digests(const struct pk_iprof_origin *origin) {
  const struct pk_iprof_hashes *hashes = &origin->hashes;
  if (origin->has_llvm_22)
    return hashes->digest_count;
  bool may_be_llvm_22 = !origin->opened_by_all ||
                        (origin->opened_by_all == PK_IPROF_OF_LLVM_19 && !origin->has_chosen_12);
  return may_be_llvm_22 && !hashes->has_long && hashes->digest_count == PK_IPROF_DIGESTS_TO_TELL;
}

// Text may be from any release, and a front-end profile in raw version 10 from any of 19 to 22
// unless its hashes tell. For those this gives the version of the release to follow; else 0.
static uint32_t follow_release(const struct pk_iprof_origin *origin, uint64_t flags,
                               const struct pk_iprof_version_request *request) {
  uint32_t known = origin->opened_by_all;
  bool is_open = !known || (known == PK_IPROF_OF_LLVM_19 && !origin->has_indexed &&
                            !(flags & PK_IPROF_IR) && !origin->hashes.has_long);
  if (!is_open)
    return 0;
  uint32_t version = request->assumed || !request->ask ? request->assumed : request->ask();
  if (version < PK_MAX(known, PK_IPROF_OLDEST_INDEXED))
    return 0;
  return PK_MIN(version, origin->hashes.has_long ? PK_IPROF_OF_LLVM_19 : PK_IPROF_NEWEST_INDEXED);
}

// The first of these that applies:
//   1. LLVM 22's, if the hashes need it and no input is from a compiler that it would harm.
//   2. That of the release to follow, if the inputs do not tell theirs.
//   3. The one that all of the inputs' compilers open, with a warning if functions may be lost.
static uint32_t choose_for_hashes(const struct pk_iprof_origin *origin, uint64_t flags,
                                  const struct pk_iprof_version_request *request) {
  const struct pk_iprof_hashes *hashes = &origin->hashes;
  uint32_t known = origin->opened_by_all, safe = PK_MAX(known, PK_IPROF_OLDEST_INDEXED);
  if (known >= PK_IPROF_OF_LLVM_22)
    return known;
  if (has_short_digests(origin)) {
    if (!hashes->has_long && (!known || known == PK_IPROF_OF_LLVM_19))
      return PK_IPROF_OF_LLVM_22;
    if (!request->is_for_coverage)
      pk_warn("the inputs are from LLVM 22 or later and from an earlier release or rustc; all of "
              "those open the result, but unless --for=22 is given, clang 22's " LOSES_FUNCTIONS);
    return safe;
  }
  uint32_t followed = follow_release(origin, flags, request);
  if (followed)
    return followed;
  if ((!known || origin->has_raw_10) && hashes->digest_count && !hashes->has_long &&
      !request->is_for_coverage)
    pk_warn("the profile is too small to tell which clang made it; if that is 22 or later, give "
            "--for=22, or " LOSES_FUNCTIONS ". For an earlier clang, give its release");
  return safe;
}

static uint32_t choose_from_inputs(const struct pk_iprof_origin *origin, uint64_t flags,
                                   const struct pk_iprof_version_request *request) {
  if (!origin->has_records && origin->version_of_empty)
    return origin->version_of_empty;
  uint32_t version = choose_for_hashes(origin, flags, request);
  if (origin->has_old_mcdc)
    return PK_IPROF_SINCE_BITMAPS;
  if (flags & PK_IPROF_TEMPORAL)
    version = PK_MAX(version, PK_IPROF_SINCE_TRACES);
  // Bitmaps in text are taken for clang 18's only if that is the release to follow.
  if (origin->has_new_mcdc || (origin->has_bitmaps && version != PK_IPROF_SINCE_BITMAPS) ||
      origin->has_vtables || flags & PK_IPROF_LOOP_ENTRIES)
    version = PK_MAX(version, PK_IPROF_OF_LLVM_19);
  return version;
}

static struct pk_error *follow_request(const struct pk_iprof_origin *origin,
                                       const struct pk_iprof_version_request *request,
                                       uint32_t *version) {
  *version = request->version;
  if (origin->has_new_mcdc && *version == PK_IPROF_SINCE_BITMAPS)
    return pk_error_new("%s: version 11 means clang 18's MC/DC data, and this is of a later "
                        "release, so llvm-cov would find no condition covered; leave the flag out",
                        request->flag);
  if (origin->has_old_mcdc && *version > PK_IPROF_SINCE_BITMAPS) {
    pk_note("%s: writing version 11, since only that tells a later LLVM how to read the MC/DC data "
            "of clang 18",
            request->flag);
    *version = PK_IPROF_SINCE_BITMAPS;
  }
  // Hashes in text may be made up.
  if (request->is_for_coverage || !origin->opened_by_all)
    return NULL;
  if (*version < PK_IPROF_OF_LLVM_22 && has_short_digests(origin) && !origin->hashes.has_long)
    pk_warn("%s: the inputs seem to be from clang 22 or later; with version %" PRIu32
            ", " LOSES_FUNCTIONS,
            request->flag, *version);
  if (*version >= PK_IPROF_OF_LLVM_22 && origin->hashes.has_old_clang && !origin->has_llvm_22)
    pk_warn("%s: the inputs are from clang 21 or older; with version %" PRIu32 ", " LOSES_FUNCTIONS
            ". Clang 22 finds them if the flag is left out",
            request->flag, *version);
  return NULL;
}

struct pk_error *pk_iprof_choose_version(const struct pk_iprof_origin *origin, uint64_t flags,
                                         const struct pk_iprof_version_request *request,
                                         uint32_t *version, bool *is_lossy) {
  if (request->version)
    PK_TRY(follow_request(origin, request, version));
  else
    *version = choose_from_inputs(origin, flags, request);
  const struct {
    bool is_there;
    uint32_t since;
    const char *name;
  } parts[] = {{origin->has_bitmaps, PK_IPROF_SINCE_BITMAPS, "MC/DC bitmaps"},
               {flags & PK_IPROF_TEMPORAL, PK_IPROF_SINCE_TRACES, "temporal traces"},
               {origin->has_vtables, PK_IPROF_SINCE_VTABLES, "vtable counts"}};
  for (size_t i = 0; i < PK_COUNT(parts); i++) {
    if (parts[i].is_there && *version < parts[i].since) {
      pk_warn("version %" PRIu32 " cannot hold %s, so they are left out", *version, parts[i].name);
      *is_lossy = true;
    }
  }
  return NULL;
}

// Chooses the version of an indexed profile. A compiler refuses one above its own, and the number
// also tells it how to read the data, so neither the newest nor the oldest is always right.
#ifndef PROFKIT_IPROF_VERSION_H
#define PROFKIT_IPROF_VERSION_H

#include "profkit/iprof/profile.h"
#include "profkit/support/base/error.h"

// The front-end hash of a function of some length is a digest. From LLVM 22 on clang clears its top
// four bits, which in a digest of an older clang are clear one time in 16.
enum { PK_IPROF_DIGESTS_TO_TELL = 3 };

struct pk_iprof_hashes {
  bool has_long;      // one has a top bit set
  bool has_old_clang; // and its function is not one of rustc, whose hashes are always so
  size_t digest_count;
  uint64_t digests[PK_IPROF_DIGESTS_TO_TELL]; // the first distinct ones
};

// What the inputs tell of the compilers that made them. All zeros is nothing.
struct pk_iprof_origin {
  // The highest version that all those compilers are known to open; 0 if every input is text.
  uint32_t opened_by_all;
  uint32_t version_of_empty; // the same for inputs without functions, which count only on their own
  bool has_records;
  struct pk_iprof_hashes hashes;
  bool has_indexed, has_raw_10; // raw version 10 is from any of LLVM 19 to 22
  bool has_llvm_22;             // or later
  bool has_chosen_12;           // an indexed input has that version although its hashes say 13
  bool has_bitmaps, has_old_mcdc, has_new_mcdc; // bitmaps in text are of neither kind
  bool has_vtables;
};

// Fails, and changes nothing, if the profile's MC/DC bitmaps are numbered unlike the earlier ones.
// It passes over the tables that have a plan, since those have been added before.
struct pk_error *pk_iprof_origin_add(struct pk_iprof_origin *origin,
                                     const struct pk_iprof *profile);

// The version that an LLVM release writes. The text is its number, such as `19` or `19.1.7`.
struct pk_error *pk_iprof_version_of_release(const char *release, uint32_t *version);

struct pk_iprof_version_request {
  uint32_t version; // that of the consumer; 0 to choose from the inputs
  const char *flag; // that gave it
  // For inputs that do not tell: the version to follow, or else a function that may give one.
  uint32_t assumed;
  uint32_t (*ask)(void);
  bool is_for_coverage; // which does not depend on hashes, so there are no warnings about those
};

// `flags` are those of the sum. It warns of what the version loses, and then sets `is_lossy`.
struct pk_error *pk_iprof_choose_version(const struct pk_iprof_origin *origin, uint64_t flags,
                                         const struct pk_iprof_version_request *request,
                                         uint32_t *version, bool *is_lossy);

#endif

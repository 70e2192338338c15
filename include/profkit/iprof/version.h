// Chooses the version of an indexed profile. A compiler refuses one above its own, and the number
// also tells it how to read the data, so neither the newest nor the oldest is always right.
#ifndef PROFKIT_IPROF_VERSION_H
#define PROFKIT_IPROF_VERSION_H

#include "profkit/iprof/profile.h"
#include "profkit/support/base/error.h"

// What the inputs tell of the compilers that made them. All zeros is nothing.
struct pk_iprof_origin {
  // The highest version that all those compilers are known to open; 0 if every input is text.
  uint32_t opened_by_all;
  bool has_indexed, has_raw_10; // raw version 10 is from any of LLVM 19 to 22
  bool has_llvm_22;             // or later
  bool has_old_mcdc, has_new_mcdc;
};

// Fails, and changes nothing, if the profile's MC/DC bitmaps are numbered unlike the earlier ones.
struct pk_error *pk_iprof_origin_add(struct pk_iprof_origin *origin,
                                     const struct pk_iprof *profile);

// The version that an LLVM release writes. The text is its number, such as `19` or `19.1.7`.
struct pk_error *pk_iprof_version_of_release(const char *release, uint32_t *version);

struct pk_iprof_version_request {
  uint32_t version; // that of the consumer; 0 to choose from the inputs
  const char *flag; // that gave it
  // May be null. For a profile that does not tell, it gives the version to follow, or 0.
  uint32_t (*ask)(void);
};

// Warns of what the version loses, and then sets `is_lossy`.
struct pk_error *pk_iprof_choose_version(const struct pk_iprof *sum,
                                         const struct pk_iprof_origin *origin,
                                         struct pk_iprof_version_request request, uint32_t *version,
                                         bool *is_lossy);

#endif

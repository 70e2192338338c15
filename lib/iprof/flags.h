// Which kinds of instrumentation can be added up.
#ifndef PROFKIT_LIB_IPROF_FLAGS_H
#define PROFKIT_LIB_IPROF_FLAGS_H

#include "profkit/iprof/profile.h"
#include "profkit/support/base/error.h"

// Unites the flags of two profiles, or fails and changes nothing. A profile without records fits
// any other.
struct pk_error *pk_iprof_unite_flags(uint64_t *flags, bool has_records, uint64_t added,
                                      bool adds_records);

#endif

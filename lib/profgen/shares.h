// The form of most of llvm-profgen's warnings: `2.50%(1/40) of samples ...`.
#ifndef PROFKIT_LIB_PROFGEN_SHARES_H
#define PROFKIT_LIB_PROFGEN_SHARES_H

#include "profkit/support/base/diagnostics.h"

#include <inttypes.h>

static inline void pk_warn_of_share(uint64_t part, uint64_t whole, const char *text) {
  if (part && whole)
    pk_warn("%.2f%%(%" PRIu64 "/%" PRIu64 ") %s", 100 * (double)part / (double)whole, part, whole,
            text);
}

#endif

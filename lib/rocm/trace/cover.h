// The union of intervals that arrive in order of their start. All zeros is empty.
#ifndef PROFKIT_LIB_ROCM_TRACE_COVER_H
#define PROFKIT_LIB_ROCM_TRACE_COVER_H

#include "profkit/support/base/memory.h"

struct pk_roc_cover {
  uint64_t until, total;
};

static inline void pk_roc_cover_add(struct pk_roc_cover *cover, uint64_t start, uint64_t end) {
  uint64_t until = PK_MAX(end, cover->until);
  cover->total += until - PK_MAX(start, cover->until);
  cover->until = until;
}

#endif

// Numbers the threads of all processes. A process's own lane has the thread PK_ROC_NONE.
#ifndef PROFKIT_LIB_ROCM_TRACE_LANES_H
#define PROFKIT_LIB_ROCM_TRACE_LANES_H

#include "profkit/support/base/idmap.h"

// All zeros is empty.
struct pk_roc_lanes {
  struct pk_idmap threads, lanes;
};

static inline uint32_t pk_roc_lane(struct pk_roc_lanes *lanes, uint32_t process, uint64_t thread) {
  return pk_idmap_intern(&lanes->lanes, pk_pair(process, pk_idmap_intern(&lanes->threads, thread)));
}

static inline void pk_roc_lanes_cleanup(struct pk_roc_lanes *lanes) {
  pk_idmap_cleanup(&lanes->threads);
  pk_idmap_cleanup(&lanes->lanes);
}

#endif

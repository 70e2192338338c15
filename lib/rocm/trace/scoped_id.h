// A correlation id is unique only within its scope, such as a process.
#ifndef PROFKIT_LIB_ROCM_TRACE_SCOPED_ID_H
#define PROFKIT_LIB_ROCM_TRACE_SCOPED_ID_H

#include "profkit/support/base/id_set.h"

// Distinct for all scopes and ids that occur in practice.
static inline uint64_t pk_roc_scoped_id(uint32_t scope, uint64_t id) {
  return id + ((uint64_t)scope << 40);
}

#endif

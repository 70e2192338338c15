// The functions of the shared models that a trace's names stand for. Memory: two ids per name.
#ifndef PROFKIT_LIB_ROCM_TRACE_FUNCTIONS_H
#define PROFKIT_LIB_ROCM_TRACE_FUNCTIONS_H

#include "profkit/model/functions.h"
#include "profkit/rocm/trace/kernel_name.h"
#include "profkit/rocm/trace/trace.h"

// `known` starts as all zeros, and remembers the answers.
static inline uint32_t pk_roc_function(const struct pk_roc_trace *trace,
                                       struct pk_functions *functions, struct pk_remap *known,
                                       uint32_t name, bool is_kernel) {
  uint32_t key = 2 * name + is_kernel, function = pk_remap_get(known, key);
  if (function != PK_NO_ID)
    return function;
  struct pk_str text = pk_roc_text(trace, name);
  return pk_remap_set(known, key,
                      pk_functions_add_name(functions, is_kernel ? pk_roc_without_kd(text) : text));
}

#endif

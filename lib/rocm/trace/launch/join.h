// Pairs each kernel with the API call that launched it. One call may launch many.
// Memory: a sorter, and the set of the kernels' correlation ids.
#ifndef PROFKIT_LIB_ROCM_TRACE_LAUNCH_JOIN_H
#define PROFKIT_LIB_ROCM_TRACE_LAUNCH_JOIN_H

#include "../state.h"
#include "origins.h"
#include "profkit/support/io/sorter.h"

// A kernel, or the call that launched it.
struct pk_roc_launch_endpoint {
  uint64_t start, end, correlation, thread;
  uint32_t name, process;
  uint32_t kind, device;
};

// `call` is null if the trace has none for the kernel.
typedef struct pk_error *pk_roc_launch_handler(void *context,
                                               const struct pk_roc_launch_endpoint *kernel,
                                               const struct pk_roc_launch_endpoint *call);

struct pk_roc_join {
  unsigned ignored_filters;       // the others apply to the kernels
  struct pk_roc_origins *origins; // if set, it is told of every call
  // If set, it sees all that is known of each kernel, and gives a number to stand in for its name.
  uint32_t (*identify)(void *context, const struct pk_roc_event *kernel);
  const char *counter; // if set, the kernels are those of counted_kernels.h
  pk_roc_launch_handler *handle;
  void *context;
  bool needs_call_names;
};

// It is an error if the input has no kernels.
struct pk_error *pk_roc_join_launches(struct pk_roc_trace *trace, const struct pk_roc_join *join);

#endif

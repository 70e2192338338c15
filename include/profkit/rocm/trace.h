// rocprofv3's CSV traces: API calls, kernels, copies and allocations.
#ifndef PROFKIT_ROCM_TRACE_H
#define PROFKIT_ROCM_TRACE_H

#include "profkit/support/input.h"
#include "profkit/support/strpool.h"

// Whether an input that starts with these bytes has the header of a ROCm CSV file.
bool pk_roc_recognize(struct pk_str head);

// One row. Times are nanoseconds, and `end` is not before `start`.
struct pk_roc_span {
  uint64_t start, end;
  uint32_t name;
};

struct pk_roc_consumer {
  struct pk_strpool *names; // receives the names
  // Called with consecutive rows, in file order, by one thread at a time.
  void (*take)(void *context, const struct pk_roc_span *spans, size_t count);
  void *context;
};

// Memory: the distinct names, and about a megabyte per thread.
struct pk_error *pk_roc_scan(struct pk_input *input, unsigned threads,
                             const struct pk_roc_consumer *consumer);

#endif

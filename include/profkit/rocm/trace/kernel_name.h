// The shorter forms of a kernel's name. Each is a part of the text that it is given.
#ifndef PROFKIT_ROCM_TRACE_KERNEL_NAME_H
#define PROFKIT_ROCM_TRACE_KERNEL_NAME_H

#include "profkit/support/base/buffer.h"

// Without the suffix of its descriptor's symbol, which rocprof and rocprofv2 leave on it.
struct pk_str pk_roc_without_kd(struct pk_str name);

// What rocprofv3's --truncate-kernels keeps: `b` of `void a::b<int>(c)`.
struct pk_str pk_roc_truncate_kernel(struct pk_str name);

// A C++ symbol as its function, in `room`, which is empty. Any other name stays as it is.
struct pk_str pk_roc_demangle_kernel(struct pk_str name, struct pk_buffer *room);

#endif

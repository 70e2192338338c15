#ifndef PROFKIT_ROCM_TRACE_KERNEL_NAME_H
#define PROFKIT_ROCM_TRACE_KERNEL_NAME_H

#include "profkit/support/base/str.h"

// What rocprofv3's --truncate-kernels keeps: `b` of `void a::b<int>(c)`.
struct pk_str pk_roc_truncate_kernel(struct pk_str name);

#endif

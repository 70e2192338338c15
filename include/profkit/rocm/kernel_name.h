#ifndef PROFKIT_ROCM_KERNEL_NAME_H
#define PROFKIT_ROCM_KERNEL_NAME_H

#include "profkit/support/str.h"

// What rocprofv3's --truncate-kernels keeps: `b` of `void a::b<int>(c)`.
struct pk_str pk_roc_truncate_kernel(struct pk_str name);

#endif

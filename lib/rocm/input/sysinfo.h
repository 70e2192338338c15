// rocprof-compute's sysinfo.csv, whose one row describes the GPUs that a workload ran on.
#ifndef PROFKIT_LIB_ROCM_INPUT_SYSINFO_H
#define PROFKIT_LIB_ROCM_INPUT_SYSINFO_H

#include "profkit/rocm/trace/trace.h"
#include "profkit/support/base/strpool.h"
#include "profkit/support/io/input.h"

struct pk_roc_sysinfo {
  uint32_t model, product; // texts, or PK_NO_ID
  struct pk_roc_gpu_size size;
};

// It leaves as they are the members for which the file has nothing.
struct pk_error *pk_roc_read_sysinfo(struct pk_input *input, struct pk_strpool *names,
                                     struct pk_roc_sysinfo *sysinfo);

#endif

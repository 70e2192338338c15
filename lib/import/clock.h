// --clock, for the importers whose inputs hold both the host's time and a GPU's.
#ifndef PROFKIT_LIB_IMPORT_CLOCK_H
#define PROFKIT_LIB_IMPORT_CLOCK_H

#include "profkit/support/cli/options.h"

enum { PK_ANY_CLOCK, PK_GPU_CLOCK, PK_CPU_CLOCK };

static inline struct pk_option pk_clock_option(int *clock) {
  static const char *const names[] = {"auto", "gpu", "cpu", NULL};
  return (struct pk_option){.name = "clock",
                            .value_name = "CLOCK",
                            .help = "time in GPU traces; auto is the GPU's if there are kernels",
                            .choice = clock,
                            .choices = names};
}

static inline bool pk_uses_gpu_clock(int clock, bool has_kernels) {
  return clock == PK_GPU_CLOCK || (clock == PK_ANY_CLOCK && has_kernels);
}

static inline struct pk_error *pk_check_timeline_clock(int clock) {
  if (clock == PK_ANY_CLOCK)
    return NULL;
  return pk_error_new("--clock is for costs; a timeline shows both the host and the GPU");
}

#endif

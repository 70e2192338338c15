// When each device was busy, and its longest idle periods.
// Memory: a sorter, the devices, and the gaps that are kept.
#ifndef PROFKIT_LIB_ROCM_TRACE_ACTIVITY_ACTIVITY_H
#define PROFKIT_LIB_ROCM_TRACE_ACTIVITY_ACTIVITY_H

#include "idle.h"

enum pk_roc_work {
  PK_WORK_COMPUTE,
  PK_WORK_COLLECTIVE,
  PK_WORK_COPY,
  PK_WORK_KERNEL, // the first two
  PK_WORK_ANY,
  PK_WORKS
};

struct pk_roc_device_activity {
  uint64_t kernels, copies, first_start, gaps, longest_gap;
  uint64_t unrecorded; // between the last kernel before each pause and the first after it
  pk_u128 kernel_sum;
  uint32_t last_kernel; // the name of the one that ends latest
  struct pk_roc_cover covers[PK_WORKS];
};

// Names may be PK_NO_ID.
struct pk_roc_gap {
  uint64_t start, end;
  uint32_t device, kernel_before, kernel_after;
  uint32_t process;     // that ends it
  uint32_t call, range; // those that cover over half of it
  uint64_t call_ns, all_calls_ns;
};

// The caller sets the first group, to ask for more than each device's totals.
struct pk_roc_activity {
  size_t gap_limit;           // how many of the longest gaps to keep
  struct pk_roc_idle *idle;   // to be filled
  struct pk_roc_steps *steps; // that have been read, and are to get their kernels
  // If set, called in order of time for each stretch that adds to a device's busy time.
  void (*take_busy_time)(void *context, uint32_t device, uint64_t from, uint64_t to);
  void *context;

  PK_VECTOR(struct pk_roc_device_activity) devices;
  PK_VECTOR(struct pk_roc_gap) gaps; // longest first
  uint64_t gap_to_beat;              // a gap that is no longer than this would not be kept
};

void pk_roc_activity_cleanup(struct pk_roc_activity *activity);

// Covers every device of the trace. A device is idle only if no kernel runs, so where gaps or idle
// time are asked for, the filters by name and range choose gaps, by the kernel after them.
struct pk_error *pk_roc_activity_read(struct pk_roc_trace *trace, struct pk_roc_activity *activity);

// Finds what the host did during each gap, among the events of these kinds.
struct pk_error *pk_roc_explain_gaps(struct pk_roc_trace *trace, unsigned kinds,
                                     struct pk_roc_activity *activity);

// From the first kernel's start to the last one's end, in each window of the recording.
static inline uint64_t pk_roc_span(const struct pk_roc_device_activity *device) {
  return device->covers[PK_WORK_KERNEL].until - device->first_start - device->unrecorded;
}

// The time in which collectives ran, and no other kernel.
static inline uint64_t pk_roc_exposed_communication(const struct pk_roc_device_activity *device) {
  return device->covers[PK_WORK_KERNEL].total - device->covers[PK_WORK_COMPUTE].total;
}

#endif

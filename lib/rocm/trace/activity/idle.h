// Why the devices were idle. Each nanosecond of a gap between kernels gets the first cause that
// applies. Memory: a sorter, the copies within a gap, and a sum for each device and API function.
#ifndef PROFKIT_LIB_ROCM_TRACE_ACTIVITY_IDLE_H
#define PROFKIT_LIB_ROCM_TRACE_ACTIVITY_IDLE_H

#include "../state.h"
#include "profkit/support/io/sorter.h"

enum pk_roc_idle_cause {
  PK_IDLE_COPY,    // a copy ran on the device
  PK_IDLE_UNKNOWN, // the trace has no call for the next kernel
  PK_IDLE_HOST,    // that call had not returned yet
  PK_IDLE_QUEUED,  // it had
  PK_IDLE_CAUSES
};

struct pk_roc_device_idle {
  uint64_t by_cause[PK_IDLE_CAUSES];
  struct pk_roc_spans holes; // since the latest kernel, the periods in which no copy ran either
};

// All zeros is empty.
struct pk_roc_idle {
  PK_VECTOR(struct pk_roc_device_idle) devices;
  // The parts of PK_IDLE_HOST that the launching thread spent in a call, by its outermost one.
  struct pk_idmap call_ids; // by device and name
  struct pk_u64_vector call_totals;

  struct pk_roc_lanes lanes; // of launching threads
  struct pk_id_set waited_lanes;
  struct pk_sorter *sorter;
};

void pk_roc_idle_cleanup(struct pk_roc_idle *idle);

// Notes a period without any work, which the next gap of the device will hold.
void pk_roc_idle_add_hole(struct pk_roc_idle *idle, uint32_t device, uint64_t start, uint64_t end);

// Deals out the gap that a kernel ends. `lane` is that of its call, or PK_NO_ID. With a `duration`
// of 0 the holes are only forgotten.
struct pk_error *pk_roc_idle_add_gap(struct pk_roc_idle *idle, uint32_t device, uint64_t duration,
                                     uint32_t lane, uint64_t call_end);

// After the last gap: scans the calls, to find which of them the host was in.
struct pk_error *pk_roc_idle_find_calls(struct pk_roc_idle *idle, struct pk_roc_trace *trace);

#endif

// Which roctx ranges a launch belongs to. Every report and model asks here.
//
// Work is launched from an origin: its API call, or what origins.h infers without one. It belongs
// to the ranges that enclose its origin and are
//   - of the whole process, or
//   - of the launching thread, or
//   - if that thread is a helper, of the only thread that has any open as the origin begins.
// A helper is a thread that never opens a range, such as that of PyTorch's backward pass. In
// PyTorch's own traces that thread has ranges too, and range_rule.c says how it is known there.
//
// Memory: 16 bytes for each outermost range, and twice that again where several threads have some.
#ifndef PROFKIT_LIB_ROCM_TRACE_LAUNCH_RANGE_RULE_H
#define PROFKIT_LIB_ROCM_TRACE_LAUNCH_RANGE_RULE_H

#include "../lanes.h"
#include "profkit/rocm/trace/trace.h"
#include "profkit/support/base/sort.h"
#include "profkit/support/base/vectors.h"

struct pk_roc_origin {
  uint64_t start, end, thread;
  uint32_t process;
  bool is_outside_own_ranges; // known to be, whatever the times suggest
};

// Keyed by time.
PK_DEFINE_VECTOR(pk_roc_spans, struct pk_keyed)

struct pk_roc_range_owners {
  struct pk_id_vector lanes; // of the threads that a helper may work for
  // With several of them: from each time on, the only lane with an open range, or PK_NO_ID.
  struct pk_roc_spans turns;
};

struct pk_roc_thread_ranges {
  struct pk_roc_spans outermost; // starts and ends
  uint32_t process;
  unsigned traits;
};

// Starts as all zeros but for `has_helpers`. Add every range, finish, and then ask.
struct pk_roc_range_rule {
  bool has_helpers; // false for --own-thread
  struct pk_roc_lanes lanes;
  struct pk_idmap names; // by domain and name
  struct pk_id_vector name_traits;
  PK_VECTOR(struct pk_roc_thread_ranges) threads; // by lane
  PK_VECTOR(struct pk_roc_range_owners) owners;   // by process
};

// The lanes whose ranges take a launch if they enclose its origin.
struct pk_roc_claims {
  uint32_t thread_lane; // `own_lane`, or PK_NO_ID
  uint32_t helped_lane; // PK_NO_ID unless the thread is a helper
  uint32_t process_lane;
  uint32_t own_lane; // of the launching thread
};

// Returns the range's lane. An instant is no range.
uint32_t pk_roc_rule_add_range(struct pk_roc_range_rule *rule, const struct pk_roc_trace *trace,
                               const struct pk_roc_event *range);
void pk_roc_rule_finish(struct pk_roc_range_rule *rule);
struct pk_roc_claims pk_roc_rule_claims(struct pk_roc_range_rule *rule,
                                        const struct pk_roc_origin *origin);
void pk_roc_range_rule_cleanup(struct pk_roc_range_rule *rule);

#endif

// The longest single calls or kernels of a profile. Memory: those that are kept.
#ifndef PROFKIT_MODEL_SLOWEST_H
#define PROFKIT_MODEL_SLOWEST_H

#include "profkit/support/base/sort.h"
#include "profkit/support/base/vectors.h"

struct pk_focus;
struct pk_profile;

// Times are nanoseconds, on the clock of --from and --to.
struct pk_single_call {
  uint64_t start, duration;
  uint64_t thread;
  uint32_t function; // set when the call is kept
  bool has_thread;
};

PK_DEFINE_VECTOR(pk_slowest_heap, struct pk_keyed)

// All zeros keeps none.
struct pk_slowest {
  size_t limit;
  struct pk_focus *focus; // only calls that pass it are kept; may be null

  PK_VECTOR(struct pk_single_call) calls; // in no order
  // Their durations, the shortest first: in one heap, or in one for each function.
  PK_VECTOR(struct pk_slowest_heap) heaps;
  PK_VECTOR(uint8_t) node_states; // in the focus
};

void pk_slowest_cleanup(struct pk_slowest *slowest);

// For a profile whose list has a limit.
void pk_slowest_offer(struct pk_profile *profile, uint32_t node, struct pk_single_call call);

#endif

// The longest single calls or kernels of a profile. Filters match labels, which are known only once
// all is read, so until then each function or path that they may single out keeps its own.
// Memory: the calls that are kept.
#ifndef PROFKIT_MODEL_SLOWEST_H
#define PROFKIT_MODEL_SLOWEST_H

#include "profkit/support/base/idmap.h"
#include "profkit/support/base/sort.h"
#include "profkit/support/base/vectors.h"

struct pk_focus;
struct pk_profile;

// Times are nanoseconds, on the clock of --from and --to.
struct pk_single_call {
  uint64_t start, duration;
  uint64_t thread;
  uint32_t function, node; // set when the call is kept
  bool has_thread;
};

PK_DEFINE_VECTOR(pk_slowest_heap, struct pk_keyed)

// All zeros keeps none.
struct pk_slowest {
  size_t limit;
  struct pk_focus *focus; // that is still to be applied; may be null

  PK_VECTOR(struct pk_single_call) calls; // in no order
  // Their durations, the shortest first: in one heap, or in one for each function or path.
  PK_VECTOR(struct pk_slowest_heap) heaps;
  struct pk_idmap paths;
  struct pk_id_vector node_paths;
};

void pk_slowest_cleanup(struct pk_slowest *slowest);

// For a profile whose list has a limit.
void pk_slowest_offer(struct pk_profile *profile, uint32_t node, struct pk_single_call call);

// Once the focus has been applied to the tree, this cuts the list to its limit.
void pk_slowest_settle(struct pk_profile *profile);

#endif

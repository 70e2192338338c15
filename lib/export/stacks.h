// For formats that spell out every stack, whose size grows with the square of a recursion's depth.
#ifndef PROFKIT_LIB_EXPORT_STACKS_H
#define PROFKIT_LIB_EXPORT_STACKS_H

#include "profkit/model/costs.h"

// Whether the node at a place in the preorder has a stack in the output.
typedef bool pk_stack_test(const struct pk_costs *costs, size_t place);

static inline bool pk_has_self_cost(const struct pk_costs *costs, size_t place) {
  return costs->nodes.data[costs->preorder.data[place]].cost.self;
}

// An error if those stacks hold too many frames.
static inline struct pk_error *pk_check_stack_frames(const struct pk_costs *costs,
                                                     pk_stack_test *is_written) {
  enum { FRAME_LIMIT = 2000000000 };
  uint64_t frames = 0;
  for (size_t place = 0; place < costs->preorder.size; place++)
    if (is_written(costs, place))
      frames += costs->nodes.data[costs->preorder.data[place]].depth + UINT64_C(1);
  if (frames <= FRAME_LIMIT)
    return NULL;
  struct pk_error *error =
      pk_error_new("the stacks hold %ju frames in all, and at most %d are written",
                   (uintmax_t)frames, FRAME_LIMIT);
  error->hint =
      "callgrind, dot and svg have no such limit; `prof-convert --hide=REGEX` takes frames out";
  return error;
}

#endif

// For formats that spell out every stack, whose size grows with the square of a recursion's depth.
#ifndef PROFKIT_LIB_EXPORT_STACKS_H
#define PROFKIT_LIB_EXPORT_STACKS_H

#include "profkit/model/costs.h"

// An error if the stacks with self cost, and perhaps those with calls, hold too many frames.
static inline struct pk_error *pk_check_stack_frames(const struct pk_costs *costs,
                                                     bool lists_calls) {
  enum { FRAME_LIMIT = 2000000000 };
  uint64_t frames = 0;
  PK_FOR_EACH (node, costs->nodes)
    if (node->cost.self || (lists_calls && node->cost.calls))
      frames += node->depth + UINT64_C(1);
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

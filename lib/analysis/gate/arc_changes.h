// Who calls whom on the two sides of the gate, and at what cost in an average run.
// Memory: the arcs of both.
#ifndef PROFKIT_LIB_ANALYSIS_GATE_ARC_CHANGES_H
#define PROFKIT_LIB_ANALYSIS_GATE_ARC_CHANGES_H

#include "sides.h"

struct pk_arc_average {
  double total, outermost, calls; // as in pk_arc_cost
  bool is_present;
};

struct pk_arc_change {
  uint32_t caller, callee; // the caller of a root is PK_NO_ID
  struct pk_arc_average old, new;
  bool has_total, has_calls;
};

// All zeros has not been filled yet.
struct pk_arc_changes {
  struct pk_arc_change *data; // by callee
  size_t size, capacity;
  uint32_t *starts; // by function, and one more: where the arcs into it begin
};

// Does nothing the second time. `old` may have no runs.
void pk_arc_changes_fill(struct pk_arc_changes *arcs, const struct pk_side *old,
                         const struct pk_side *new);
void pk_arc_changes_cleanup(struct pk_arc_changes *arcs);

struct pk_callers {
  const struct pk_arc_change *data;
  size_t size;
};

static inline struct pk_callers pk_callers_of(const struct pk_arc_changes *arcs,
                                              uint32_t function) {
  uint32_t start = arcs->starts[function];
  return (struct pk_callers){arcs->data + start, arcs->starts[function + 1] - start};
}

#endif

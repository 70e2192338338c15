// Flows never go round a cycle, so a function that is called only from within a recursion, such as
// an interpreter's `import`, would get little more than its self cost. Where the graph has recorded
// totals and marks recursion, what the flows leave of those totals forms loops. This finds them, so
// that stacks can take a turn through such a function. Memory: the vertices and arcs.
#ifndef PROFKIT_LIB_MODEL_LOOPS_H
#define PROFKIT_LIB_MODEL_LOOPS_H

#include "flows.h"

struct pk_spare_arc {
  uint64_t amount;    // of its recorded total, which no stack carries yet
  uint32_t site;      // that has the most of it
  uint32_t closed_to; // a vertex whose stacks have no use for it
};

// All zeros finds none.
struct pk_loops {
  const struct pk_site_index *index;
  struct pk_spare_arc *arcs;
  bool *recurses;      // by function
  uint64_t least;      // a loop that carries less is not worth its frames
  uint64_t steps_left; // of all searches, which keeps the work linear

  // The latest loop: its arcs from the last call to the first, and what they can all still carry.
  struct pk_id_vector found;
  uint64_t room;

  // Of the search. A state is twice a vertex, plus 1 once there has been a first call.
  struct pk_id_vector queue;
  struct pk_loop_step *steps; // by state
};

struct pk_loops pk_loops_start(const struct pk_site_index *index, const struct pk_flows *flows,
                               struct pk_u64_vector values, uint64_t whole);
void pk_loops_cleanup(struct pk_loops *loops);

// Whether a loop from and to `function` is where the callee's function first comes on the stack.
static inline bool pk_is_first_call(struct pk_vertex callee, uint32_t function) {
  return !callee.is_recursive && callee.function != function;
}

// If the vertex's function recurses, this finds a short way back to it, through some first calls.
// It prefers one with room for much of `amount`.
bool pk_loops_find(struct pk_loops *loops, uint32_t vertex, uint64_t amount);

// Books what was sent round the latest loop.
void pk_loops_take(struct pk_loops *loops, uint64_t amount);

#endif

// Estimates stacks from a call graph. A function's cost is divided among its callers by the totals
// that they recorded, or else as gprof does, by their calls.
//
// Self costs and call counts stay exact, and every step of a stack is a call that was recorded.
// Outside cycles the stacks add up to the total of each function and each arc.
// Memory: a fixed number of stacks and a few more per site. Beyond that, stacks are merged, the
// totals go into the profile's recorded arcs, and a note says so.
#ifndef PROFKIT_MODEL_STACK_ESTIMATE_H
#define PROFKIT_MODEL_STACK_ESTIMATE_H

#include "profkit/model/cost_graph.h"

// Adds the stacks and any recorded totals to the graph's profile, and marks what is estimated.
void pk_estimate_stacks(struct pk_cost_graph *graph);

#endif

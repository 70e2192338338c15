// The order in which the pre-inliner takes functions: callers before callees, and within a cycle,
// along its hottest calls. Memory: the call graph.
#ifndef PROFKIT_LIB_PROFGEN_CONTEXT_CALL_ORDER_H
#define PROFKIT_LIB_PROFGEN_CONTEXT_CALL_ORDER_H

#include "tree.h"

// The names of all contexts, once each. Unless `cold` is 0, calls that add up to no more than it
// are ignored, which keeps the order stable from one recording to the next.
struct pk_id_vector pk_order_top_down(const struct pk_context_tree *tree, uint64_t cold);

#endif

// llvm-xray's order, depth first: threads by id, their outermost functions as they appeared, and
// below those the newest callee first.
#ifndef PROFKIT_LIB_XRAY_REPORT_STACK_ORDER_H
#define PROFKIT_LIB_XRAY_REPORT_STACK_ORDER_H

#include "profkit/model/calltree.h"

// All nodes, for the caller to free. With `has_threads`, the roots are named by thread id.
uint32_t *pk_xray_order_stacks(const struct pk_calltree *tree, bool has_threads);

#endif

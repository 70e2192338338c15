// Builds a profile's tree anew, without some nodes or with some functions made one.
#ifndef PROFKIT_MODEL_REWRITE_H
#define PROFKIT_MODEL_REWRITE_H

#include "profkit/model/profile.h"

enum pk_node_fate {
  // Its children and its self cost go to its parent, and its calls are lost.
  PK_NODE_DISSOLVES = 1,
  PK_NODE_LOSES_SELF = 2,
};

// `fates` is by node, and `functions` gives each function's new id. Either may be null.
void pk_profile_rewrite(struct pk_profile *profile, const uint8_t *fates,
                        const uint32_t *functions);

// Whether the callee is a part that was split off the caller, such as `f.part.0` off `f`, so that
// calling it is no further call once `functions` has made them one. A call back to `f` is one.
bool pk_is_call_of_own_part(const struct pk_profile *profile, const uint32_t *functions,
                            uint32_t caller, uint32_t callee);

// Drops the nodes that have no value, and no descendant with one.
void pk_profile_prune(struct pk_profile *profile);

// Gives the cost of inlined frames to their callers, if the input has them only on request.
void pk_profile_drop_optional_inlining(struct pk_profile *profile);

// With PK_RECOUNT_THREADS, counts the threads that still have stacks. Without PK_KEEP_THREADS their
// stacks are then added up.
void pk_profile_recount_threads(struct pk_profile *profile);

#endif

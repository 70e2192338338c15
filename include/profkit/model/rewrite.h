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

// Drops the nodes that have no value, and no descendant with one.
void pk_profile_prune(struct pk_profile *profile);

#endif

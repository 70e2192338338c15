// The distinct call paths of a profile, numbered from 0 in order of first appearance, so that a
// parent comes before its children. All zeros is empty.
#ifndef PROFKIT_MODEL_CALLTREE_H
#define PROFKIT_MODEL_CALLTREE_H

#include "profkit/support/idmap.h"

struct pk_calltree {
  struct pk_idmap nodes; // keyed by parent and name
};

// The parent of a root is PK_NO_ID.
static inline uint32_t pk_calltree_child(struct pk_calltree *tree, uint32_t parent, uint32_t name) {
  return pk_idmap_intern(&tree->nodes, pk_pair(parent, name));
}

static inline size_t pk_calltree_size(const struct pk_calltree *tree) {
  return tree->nodes.keys.size;
}

static inline uint32_t pk_calltree_parent(const struct pk_calltree *tree, uint32_t node) {
  return (uint32_t)(tree->nodes.keys.data[node] >> 32);
}

static inline uint32_t pk_calltree_name(const struct pk_calltree *tree, uint32_t node) {
  return (uint32_t)tree->nodes.keys.data[node];
}

static inline void pk_calltree_cleanup(struct pk_calltree *tree) { pk_idmap_cleanup(&tree->nodes); }

#endif

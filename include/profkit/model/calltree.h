// The distinct call paths of a profile, numbered from 0 in order of first appearance, so that a
// parent comes before its children. All zeros is empty.
//
// A node's place in the table follows from the names on its path, not from its parent's number, so
// that a replay can fetch places ahead instead of missing the cache once per level.
#ifndef PROFKIT_MODEL_CALLTREE_H
#define PROFKIT_MODEL_CALLTREE_H

#include "profkit/support/base/idmap.h"
#include "profkit/support/base/vectors.h"

struct pk_calltree {
  PK_VECTOR(uint64_t) nodes; // parent and name
  struct pk_idmap_slot *slots;
  size_t mask;
};

// A node, with the hash of its path.
struct pk_path {
  uint64_t hash;
  uint32_t node;
};

// Roots come in numbered sets, such as one per thread. The empty path of a set has a node that is
// none of the tree's: for set 0 it is PK_NO_ID, and the others count down from that.
static inline struct pk_path pk_root_path(uint32_t set) {
  return (struct pk_path){set * UINT64_C(0xd6e8feb86659fd93), ~set};
}

#define PK_EMPTY_PATH pk_root_path(0)

static inline bool pk_is_root_parent(uint32_t node) { return node > INT32_MAX; }

// The two factors are each other's inverse.
static inline uint64_t pk_path_hash_push(uint64_t hash, uint32_t name) {
  return __builtin_bswap64((hash + name + 1) * UINT64_C(0x9e3779b97f4a7c15));
}

static inline uint64_t pk_path_hash_pop(uint64_t hash, uint32_t name) {
  return __builtin_bswap64(hash) * UINT64_C(0xf1de83e19937733d) - name - 1;
}

static inline void pk_calltree_prefetch(const struct pk_calltree *tree, uint64_t hash) {
  if (tree->slots)
    pk_prefetch(&tree->slots[hash & tree->mask]);
}

uint32_t pk_calltree_add(struct pk_calltree *tree, uint64_t parent_and_name, uint64_t hash);

static inline struct pk_path pk_calltree_child(struct pk_calltree *tree, struct pk_path parent,
                                               uint32_t name) {
  uint64_t hash = pk_path_hash_push(parent.hash, name), key = pk_pair(parent.node, name);
  for (size_t at = hash & tree->mask; tree->slots && tree->slots[at].id_plus_one;
       at = (at + 1) & tree->mask)
    if (tree->slots[at].key == key)
      return (struct pk_path){hash, tree->slots[at].id_plus_one - 1};
  return (struct pk_path){hash, pk_calltree_add(tree, key, hash)};
}

static inline size_t pk_calltree_size(const struct pk_calltree *tree) { return tree->nodes.size; }

// PK_NO_ID for a root.
static inline uint32_t pk_calltree_parent(const struct pk_calltree *tree, uint32_t node) {
  uint32_t parent = (uint32_t)(tree->nodes.data[node] >> 32);
  return pk_is_root_parent(parent) ? PK_NO_ID : parent;
}

static inline uint32_t pk_calltree_root_set(const struct pk_calltree *tree, uint32_t root) {
  return ~(uint32_t)(tree->nodes.data[root] >> 32);
}

static inline uint32_t pk_calltree_name(const struct pk_calltree *tree, uint32_t node) {
  return (uint32_t)tree->nodes.data[node];
}

// Appends the hashes of the paths, by node, that `hashes` still lacks.
void pk_calltree_extend_hashes(const struct pk_calltree *tree, struct pk_u64_vector *hashes);

void pk_calltree_cleanup(struct pk_calltree *tree);

#endif

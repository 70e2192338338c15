// Calling contexts as a tree, in which a subtree can move. A node is a function as called from one
// location of its parent; the root stands for no function. A node's samples are a sorted frame
// without inlinees. Memory: the nodes, and their lines and callees.
#ifndef PROFKIT_LIB_PROFGEN_CONTEXT_TREE_H
#define PROFKIT_LIB_PROFGEN_CONTEXT_TREE_H

#include "profkit/sprof/profile.h"
#include "profkit/support/base/sort.h"

// The root is nobody's child, so its id also ends a list of children.
enum { PK_ROOT_CONTEXT = 0 };

struct pk_context {
  uint64_t location; // of the call in the parent; 0 at the top level
  uint32_t name, parent;
  uint32_t first_child, next_sibling, previous_sibling;
  uint32_t slot;                // its index in the tree's `occupants`
  struct pk_sprof_entry *frame; // null if it has no samples
};

struct pk_context_tree {
  const struct pk_sprof_names *names;
  PK_VECTOR(struct pk_context) nodes;
  struct pk_idmap locations;
  struct pk_idmap callees;       // pairs of a name and an id in `locations`
  struct pk_idmap slots;         // pairs of a parent and an id in `callees`
  struct pk_id_vector occupants; // by id in `slots`: the child, or 0 if it has left
  struct pk_u64_vector hashes;   // by name: its MD5, or 0 until that is needed

  // The last path that was added, and the node of each call in it. The next one mostly starts
  // alike.
  struct pk_u64_vector last_calls;
  struct pk_id_vector last_nodes;
};

struct pk_context_tree pk_context_tree_start(const struct pk_sprof_names *names);
void pk_context_tree_cleanup(struct pk_context_tree *tree);

#define PK_FOR_EACH_CHILD_CONTEXT(child, tree, parent)                                             \
  for (uint32_t child = (tree)->nodes.data[parent].first_child; child;                             \
       child = (tree)->nodes.data[child].next_sibling)

// A location in a function, as one number.
static inline uint64_t pk_call_site(struct pk_context_tree *tree, uint32_t name,
                                    uint64_t location) {
  return pk_pair(name, pk_idmap_intern(&tree->locations, location));
}

// Returns 0 if there is no such child.
uint32_t pk_context_find(const struct pk_context_tree *tree, uint32_t parent, uint64_t location,
                         uint32_t name);
// These two find or add a node. `calls` are from pk_call_site, outermost first.
uint32_t pk_context_child(struct pk_context_tree *tree, uint32_t parent, uint64_t location,
                          uint32_t name);
uint32_t pk_context_path(struct pk_context_tree *tree, const struct pk_u64_vector *calls,
                         uint32_t leaf_name);

// A node takes its subtree along. It can be attached only where there is no node.
void pk_context_detach(struct pk_context_tree *tree, uint32_t node);
void pk_context_attach(struct pk_context_tree *tree, uint32_t node, uint32_t parent,
                       uint64_t location);

uint64_t pk_context_name_hash(struct pk_context_tree *tree, uint32_t name);
// LLVM keeps a node's children in the order of this number, which settles some of its ties.
uint64_t pk_context_sibling_rank(struct pk_context_tree *tree, uint32_t node);
// Appends a node's children in that order.
void pk_context_list_children(struct pk_context_tree *tree, uint32_t parent,
                              struct pk_id_vector *list);

// These find or add a node's frame, and one of its lines. Adding a line or a callee moves the
// frame.
struct pk_sprof_entry *pk_context_frame(struct pk_context_tree *tree, uint32_t node);
struct pk_sprof_entry *pk_context_line(struct pk_context_tree *tree, uint32_t node,
                                       uint64_t location);

static inline void pk_count_up(uint64_t *sum, uint64_t count) { *sum = pk_add_capped(*sum, count); }

// Adds to a line and to the frame's total.
void pk_context_add_samples(struct pk_context_tree *tree, uint32_t node, uint64_t location,
                            uint64_t count);
void pk_context_add_callee(struct pk_context_tree *tree, uint32_t node, uint64_t location,
                           uint32_t callee, uint64_t count);
// Adds the counts of a frame. The node keeps its attributes, and its checksum if it has one.
void pk_context_add_frame(struct pk_context_tree *tree, uint32_t node,
                          const struct pk_sprof_entry *frame);
void pk_context_drop_frame(struct pk_context_tree *tree, uint32_t node);

// Raises each line of a frame to the sum of its callees, where it is below that.
void pk_context_raise_call_lines(struct pk_context_tree *tree, uint32_t node);

// How often the parent calls the node, going by both their frames; 0 if either has none.
uint64_t pk_context_weight(const struct pk_context_tree *tree, uint32_t node);

// These move the frames of a context-sensitive profile into the tree, and back.
void pk_context_tree_take(struct pk_context_tree *tree, struct pk_sprof *profile);
void pk_context_tree_give(struct pk_context_tree *tree, struct pk_sprof *profile);

#endif

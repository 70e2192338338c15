// Who calls whom and how often, with the cycles found. Nothing recurses on the graph.
// Memory: the nodes and the arcs.
#ifndef PROFKIT_MODEL_CALLGRAPH_H
#define PROFKIT_MODEL_CALLGRAPH_H

#include "profkit/support/base/idmap.h"

struct pk_arc {
  uint32_t caller, callee;
  uint64_t count;
};

struct pk_ids {
  const uint32_t *data;
  size_t size;
};

// Lists of ids, one after another.
struct pk_id_lists {
  uint32_t *starts, *ids;
};

static inline struct pk_ids pk_id_list(const struct pk_id_lists *lists, size_t list) {
  return (struct pk_ids){lists->ids + lists->starts[list],
                         lists->starts[list + 1] - lists->starts[list]};
}

// Deals the ids below `count` out to lists, in each of which they ascend.
typedef uint32_t pk_list_of_id(size_t id, const void *context);
struct pk_id_lists pk_group_ids(size_t count, uint32_t list_count, pk_list_of_id *list_of,
                                const void *context);
void pk_id_lists_cleanup(struct pk_id_lists *lists);

// Each id below `count` stands for a pair of numbers below `limit`. This numbers the distinct pairs
// in order of first appearance, without hashing. The result is by id, for the caller to free.
uint32_t *pk_number_pairs(size_t count, uint32_t limit, pk_list_of_id *first_of,
                          pk_list_of_id *second_of, const void *context);

// All zeros is empty. Add the arcs, then link.
struct pk_callgraph {
  PK_VECTOR(struct pk_arc) arcs; // in order of first appearance

  uint32_t node_count;
  struct pk_id_lists outgoing, incoming; // by node, its arcs, oldest first
  // Strongly connected components, callees before callers. Members stand in the order in which the
  // walk entered them; it takes roots by number and a node's arcs newest first.
  uint32_t component_count;
  struct pk_id_lists components;
};

// Arcs between the same two nodes become one, whose count stops at UINT64_MAX.
void pk_callgraph_merge_arcs(struct pk_callgraph *graph, uint32_t node_count);
// Merges the arcs too.
void pk_callgraph_link(struct pk_callgraph *graph, uint32_t node_count);
// The component of each node, for the caller to free.
uint32_t *pk_callgraph_number_components(const struct pk_callgraph *graph);
void pk_callgraph_cleanup(struct pk_callgraph *graph);

#endif

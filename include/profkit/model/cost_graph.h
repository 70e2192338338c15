// What a profiler knows that records who called whom, but no stacks: costs and calls by the place
// in a function at which they arose. stack_estimate.h turns it into a profile.
// Memory: the vertices and sites, and a value per site in each column that is kept.
#ifndef PROFKIT_MODEL_COST_GRAPH_H
#define PROFKIT_MODEL_COST_GRAPH_H

#include "profkit/model/profile.h"

// The vertex that calls what ran without a caller.
enum { PK_OUTSIDE };

// A function may have several vertices, such as one per thread or per symbol.
struct pk_vertex {
  uint32_t function;
  uint32_t root_parent; // from pk_profile_add_labels, or PK_NO_ID
  bool is_recursive;    // its function is already on the stack when it is called
};

// A place in a vertex that has a self cost, or from which another vertex is called.
struct pk_site {
  uint32_t vertex;
  uint32_t callee;                   // a vertex, or PK_NO_ID for a self cost
  uint32_t first_frame, frame_count; // its locations in `frames`, outermost first
  uint64_t calls;
};

// Starts as all zeros but for the profile, which has the columns.
struct pk_cost_graph {
  struct pk_profile *profile;
  bool has_calls;
  bool has_totals;      // a call site's value is its inclusive cost; else it has none
  bool marks_recursion; // no call is recursive unless its vertex says so

  PK_VECTOR(struct pk_vertex) vertices;
  PK_VECTOR(struct pk_site) sites;
  struct pk_id_vector frames;
  PK_VECTOR(struct pk_u64_vector) values; // by column and site; either may be short
};

void pk_cost_graph_cleanup(struct pk_cost_graph *graph);

uint32_t pk_cost_graph_add_vertex(struct pk_cost_graph *graph, struct pk_vertex vertex);

// Adds a site without calls. Only one of PK_OUTSIDE has no locations.
uint32_t pk_cost_graph_add_site(struct pk_cost_graph *graph, uint32_t vertex, uint32_t callee,
                                const uint32_t *locations, size_t count);

// Calls are placed by the default column, so that is needed even if the profile drops it.
static inline bool pk_cost_graph_wants(const struct pk_cost_graph *graph, uint32_t column) {
  const struct pk_value_column *known = &graph->profile->columns.data[column];
  return known->is_kept || known->is_default;
}

static inline void pk_cost_graph_add(struct pk_cost_graph *graph, uint32_t site, uint32_t column,
                                     uint64_t amount) {
  PK_GROW_TO(graph->values, column);
  pk_add_value_at(&graph->values.data[column], site, amount);
}

// Divides an amount by weights, so that the parts add up to it exactly. Add all the weights to
// `weights`, and then take the part for each. If all are 0, the first gets the whole.
struct pk_shares {
  uint64_t amount, weights;
  uint64_t weights_taken, amount_taken;
};

uint64_t pk_shares_take(struct pk_shares *shares, uint64_t weight);

#endif

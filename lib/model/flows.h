// How much of one column's cost passes through each site of a cost graph. What enters a vertex
// equals what leaves it, and no cost goes round in a circle.
//
// A cycle is entered at its hub, the member that is given the most, and is crossed from there by
// arcs that lead forward in `order`. Any other member keeps what it is given as far as it has a use
// for it, and sends the rest to the hub first, on a detour. Memory: the vertices and sites.
#ifndef PROFKIT_LIB_MODEL_FLOWS_H
#define PROFKIT_LIB_MODEL_FLOWS_H

#include "profkit/model/callgraph.h"
#include "profkit/model/cost_graph.h"

// The graph's shape, which is the same for every column.
struct pk_site_index {
  const struct pk_cost_graph *graph;
  struct pk_callgraph calls;       // its nodes are the vertices
  struct pk_id_lists vertex_sites; // by vertex
  uint32_t *site_arcs;             // by call site
  uint32_t *components;            // by vertex
};

struct pk_site_index pk_site_index_build(const struct pk_cost_graph *graph);
void pk_site_index_cleanup(struct pk_site_index *index);

struct pk_detour {
  uint32_t site;   // the first step
  uint64_t amount; // with that of the detours which lead through here
};

struct pk_flows {
  uint64_t *sites;
  uint64_t *uncalled;        // by vertex: what enters it through no site
  struct pk_detour *detours; // by vertex
  // The members of each component, in the places that they have in `calls.components`. The hub is
  // first in both. In the second, a detour leads to an earlier member.
  uint32_t *order, *detour_order;
  bool *counts_twice; // by component: its recorded totals must include recursive calls
};

struct pk_flows pk_flows_find(const struct pk_site_index *index, struct pk_u64_vector values);
void pk_flows_cleanup(struct pk_flows *flows);

#endif

#include "profkit/model/cost_graph.h"

void pk_cost_graph_cleanup(struct pk_cost_graph *graph) {
  free(graph->vertices.data);
  free(graph->sites.data);
  pk_id_vector_cleanup(&graph->frames);
  PK_FOR_EACH (column, graph->values)
    pk_u64_vector_cleanup(column);
  free(graph->values.data);
}

uint32_t pk_cost_graph_add_vertex(struct pk_cost_graph *graph, struct pk_vertex vertex) {
  PK_GROW_TO(graph->vertices, (size_t)PK_OUTSIDE);
  PK_PUSH(graph->vertices, vertex);
  return (uint32_t)graph->vertices.size - 1;
}

uint32_t pk_cost_graph_add_site(struct pk_cost_graph *graph, uint32_t vertex, uint32_t callee,
                                const uint32_t *locations, size_t count) {
  PK_PUSH(graph->sites, (struct pk_site){.vertex = vertex,
                                         .callee = callee,
                                         .first_frame = (uint32_t)graph->frames.size,
                                         .frame_count = (uint32_t)count});
  for (size_t i = 0; i < count; i++)
    PK_PUSH(graph->frames, locations[i]);
  return (uint32_t)graph->sites.size - 1;
}

uint64_t pk_shares_take(struct pk_shares *shares, uint64_t weight) {
  uint64_t before = shares->amount_taken;
  shares->weights_taken = pk_add_capped(shares->weights_taken, weight);
  if (shares->weights_taken >= shares->weights)
    shares->amount_taken = shares->amount;
  else
    shares->amount_taken =
        (uint64_t)(((pk_u128)shares->amount * shares->weights_taken + shares->weights / 2) /
                   shares->weights);
  return shares->amount_taken - before;
}

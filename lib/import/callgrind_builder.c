#include "callgrind_builder.h"

void pk_callgrind_builder_cleanup(struct pk_callgrind_builder *builder) {
  pk_cost_graph_cleanup(&builder->graph);
  pk_strpool_free(builder->threads);
  pk_idmap_cleanup(&builder->places);
  pk_idmap_cleanup(&builder->thread_places);
  pk_idmap_cleanup(&builder->vertices);
  pk_idmap_cleanup(&builder->ends);
  pk_idmap_cleanup(&builder->sites);
  free(builder->has_listed_roots.data);
}

void pk_callgrind_enter_thread(struct pk_callgrind_builder *builder, struct pk_labels labels) {
  builder->thread =
      pk_strpool_intern(builder->threads, (struct pk_str){(const char *)&labels, sizeof labels});
  builder->root_parent = pk_profile_add_labels(builder->graph.profile, labels);
}

uint32_t pk_callgrind_add_vertex(struct pk_callgrind_builder *builder,
                                 const struct pk_callgrind_function *function,
                                 bool has_listed_roots) {
  if (function->is_outside)
    return PK_OUTSIDE;
  uint32_t place = pk_idmap_intern(&builder->places, pk_pair(function->module, function->file));
  place = pk_idmap_intern(&builder->thread_places, pk_pair(place, builder->thread));
  uint32_t vertex = pk_idmap_intern(&builder->vertices, pk_pair(place, function->spelling)) + 1;
  if (vertex < builder->graph.vertices.size)
    return vertex;
  struct pk_functions *functions = builder->graph.profile->functions;
  struct pk_function_key key = {.symbol = pk_text(functions, function->name),
                                .module = pk_text(functions, function->module),
                                .file = pk_text(functions, function->file),
                                .variant = function->variant};
  PK_GROW_TO(builder->has_listed_roots, vertex);
  builder->has_listed_roots.data[vertex] = has_listed_roots;
  return pk_cost_graph_add_vertex(&builder->graph,
                                  (struct pk_vertex){.function = pk_functions_add(functions, &key),
                                                     .root_parent = builder->root_parent,
                                                     .is_recursive = function->is_recursive});
}

uint32_t pk_callgrind_add_site(struct pk_callgrind_builder *builder, uint32_t vertex,
                               uint32_t callee, uint32_t file, uint32_t line) {
  struct pk_cost_graph *graph = &builder->graph;
  uint32_t location = PK_NO_ID;
  if (vertex != PK_OUTSIDE) {
    // Without its file, a line would be taken for one in the function's own.
    struct pk_location place = {.function = graph->vertices.data[vertex].function,
                                .line = file ? line : 0,
                                .file = line ? file : PK_NO_TEXT};
    if (!graph->profile->functions->data[place.function].file)
      place.line = line;
    location = pk_profile_add_location(graph->profile, place);
  }
  uint64_t key = pk_pair(vertex, callee);
  if (pk_profile_has_locations(graph->profile))
    key = pk_pair(pk_idmap_intern(&builder->ends, key), location);
  uint32_t site = pk_idmap_intern(&builder->sites, key);
  if (site == graph->sites.size)
    pk_cost_graph_add_site(graph, vertex, callee, &location, vertex != PK_OUTSIDE);
  return site;
}

struct balance {
  uint64_t entering, leaving;
  bool is_called;
};

// Our own files leave recursive calls out of their totals, so a called function does not balance.
static void add_roots_of_column(struct pk_callgrind_builder *builder, uint32_t column) {
  struct pk_cost_graph *graph = &builder->graph;
  PK_AUTO_FREE struct balance *balances = PK_NEW(struct balance, graph->vertices.size);
  for (uint32_t id = 0; id < graph->sites.size; id++) {
    const struct pk_site *site = &graph->sites.data[id];
    uint64_t value = pk_value_at(&graph->values.data[column], id);
    if (site->callee == site->vertex)
      continue;
    balances[site->vertex].leaving = pk_add_capped(balances[site->vertex].leaving, value);
    if (site->callee == PK_NO_ID)
      continue;
    balances[site->callee].entering = pk_add_capped(balances[site->callee].entering, value);
    balances[site->callee].is_called |= site->vertex != PK_OUTSIDE || value;
  }
  for (uint32_t vertex = PK_OUTSIDE + 1; vertex < graph->vertices.size; vertex++) {
    struct balance balance = balances[vertex];
    if (balance.leaving > balance.entering &&
        !(balance.is_called && builder->has_listed_roots.data[vertex]))
      pk_cost_graph_add(graph, pk_callgrind_add_site(builder, PK_OUTSIDE, vertex, PK_NO_TEXT, 0),
                        column, balance.leaving - balance.entering);
  }
}

void pk_callgrind_add_roots(struct pk_callgrind_builder *builder) {
  for (uint32_t column = 0; column < builder->graph.values.size; column++)
    if (builder->graph.values.data[column].size)
      add_roots_of_column(builder, column);
}

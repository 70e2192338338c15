#include "flows.h"

#include "profkit/support/base/sort.h"

static uint32_t vertex_of_site(size_t site, const void *graph) {
  return ((const struct pk_cost_graph *)graph)->sites.data[site].vertex;
}

struct pk_site_index pk_site_index_build(const struct pk_cost_graph *graph) {
  uint32_t count = (uint32_t)graph->vertices.size;
  struct pk_site_index index = {
      .graph = graph,
      .vertex_sites = pk_group_ids(graph->sites.size, count, vertex_of_site, graph),
      .site_arcs = PK_NEW(uint32_t, graph->sites.size),
  };
  // Repeated arcs are merged here, so that linking leaves their ids alone.
  PK_AUTO(pk_remap) latest_arcs = {0}; // by callee
  for (size_t i = 0; i < graph->sites.size; i++) {
    const struct pk_site *site = &graph->sites.data[index.vertex_sites.ids[i]];
    if (site->callee == PK_NO_ID)
      continue;
    uint32_t arc = pk_remap_get(&latest_arcs, site->callee);
    if (arc >= index.calls.arcs.size || index.calls.arcs.data[arc].caller != site->vertex) {
      arc = pk_remap_set(&latest_arcs, site->callee, (uint32_t)index.calls.arcs.size);
      PK_PUSH(index.calls.arcs, (struct pk_arc){site->vertex, site->callee});
    }
    index.calls.arcs.data[arc].count = pk_add_capped(index.calls.arcs.data[arc].count, site->calls);
    index.site_arcs[index.vertex_sites.ids[i]] = arc;
  }
  pk_callgraph_link(&index.calls, count);
  index.components = pk_callgraph_number_components(&index.calls);
  return index;
}

void pk_site_index_cleanup(struct pk_site_index *index) {
  pk_callgraph_cleanup(&index->calls);
  pk_id_lists_cleanup(&index->vertex_sites);
  free(index->site_arcs);
  free(index->components);
}

void pk_flows_cleanup(struct pk_flows *flows) {
  free(flows->sites);
  free(flows->uncalled);
  free(flows->detours);
  free(flows->order);
  free(flows->detour_order);
  free(flows->counts_twice);
}

struct vertex {
  uint64_t demand; // its self cost, and what flows to its callees
  uint64_t supply; // from outside its component
  // Of the arcs from other vertices: of all, and of those from outside or from a placed member.
  uint64_t weight, placed_weight;
  bool is_placed, has_detour;
};

struct arc {
  struct pk_shares shares; // its flow and its weight, by which its sites divide that
  uint32_t heaviest_site;
};

struct router {
  const struct pk_site_index *index;
  struct pk_u64_vector values;
  struct pk_flows *flows;
  struct vertex *vertices;
  struct arc *arcs;
  PK_VECTOR(struct pk_keyed) heap;
  struct pk_id_vector chosen_arcs;
};

static void router_cleanup(struct router *router) {
  free(router->vertices);
  free(router->arcs);
  free(router->heap.data);
  pk_id_vector_cleanup(&router->chosen_arcs);
}

static void increase(uint64_t *sum, uint64_t amount) { *sum = pk_add_capped(*sum, amount); }

static const struct pk_arc *ends_of(const struct router *router, uint32_t arc) {
  return &router->index->calls.arcs.data[arc];
}

static bool is_within_component(const struct router *router, uint32_t arc) {
  const uint32_t *components = router->index->components;
  return components[ends_of(router, arc)->caller] == components[ends_of(router, arc)->callee];
}

static uint64_t site_weight(const struct router *router, uint32_t site) {
  const struct pk_cost_graph *graph = router->index->graph;
  return graph->has_totals ? pk_value_at(&router->values, site) : graph->sites.data[site].calls;
}

static void weigh_sites(struct router *router) {
  const struct pk_cost_graph *graph = router->index->graph;
  for (uint32_t id = 0; id < graph->sites.size; id++) {
    const struct pk_site *site = &graph->sites.data[id];
    if (site->callee == PK_NO_ID) {
      router->flows->sites[id] = pk_value_at(&router->values, id);
      increase(&router->vertices[site->vertex].demand, router->flows->sites[id]);
      continue;
    }
    struct arc *arc = &router->arcs[router->index->site_arcs[id]];
    uint64_t weight = site_weight(router, id);
    if (!arc->shares.weights || weight > site_weight(router, arc->heaviest_site))
      arc->heaviest_site = id;
    increase(&arc->shares.weights, weight);
    if (site->callee != site->vertex)
      increase(&router->vertices[site->callee].weight, weight);
  }
}

// Divides the amount among the chosen arcs, whose callers then have to obtain it.
static void draw_from_callers(struct router *router, uint64_t amount) {
  struct pk_shares by_weight = {amount}, by_calls = {amount};
  PK_FOR_EACH (id, router->chosen_arcs) {
    increase(&by_weight.weights, router->arcs[*id].shares.weights);
    increase(&by_calls.weights, ends_of(router, *id)->count);
  }
  PK_FOR_EACH (id, router->chosen_arcs) {
    struct pk_shares *arc = &router->arcs[*id].shares;
    arc->amount = by_weight.weights ? pk_shares_take(&by_weight, arc->weights)
                                    : pk_shares_take(&by_calls, ends_of(router, *id)->count);
    increase(&router->vertices[ends_of(router, *id)->caller].demand, arc->amount);
  }
}

// Obtains all that a component needs from its callers, and gives its hub.
static uint32_t supply_component(struct router *router, struct pk_ids members) {
  uint64_t demand = 0;
  router->chosen_arcs.size = 0;
  PK_FOR_EACH (member, members) {
    increase(&demand, router->vertices[*member].demand);
    struct pk_ids arcs = pk_id_list(&router->index->calls.incoming, *member);
    PK_FOR_EACH (id, arcs)
      if (!is_within_component(router, *id))
        PK_PUSH(router->chosen_arcs, *id);
  }
  if (!router->chosen_arcs.size) {
    router->vertices[members.data[0]].supply = router->flows->uncalled[members.data[0]] = demand;
    return members.data[0];
  }
  draw_from_callers(router, demand);
  uint32_t hub = ends_of(router, router->chosen_arcs.data[0])->callee;
  PK_FOR_EACH (id, router->chosen_arcs) {
    struct vertex *entry = &router->vertices[ends_of(router, *id)->callee];
    increase(&entry->supply, router->arcs[*id].shares.amount);
    increase(&entry->placed_weight, router->arcs[*id].shares.weights);
    if (entry->supply > router->vertices[hub].supply)
      hub = ends_of(router, *id)->callee;
  }
  return hub;
}

// Without recursion, no member of a cycle can cost more than the calls into that cycle.
static bool counts_twice(const struct router *router, struct pk_ids members) {
  uint64_t entering = 0, heaviest = 0;
  PK_FOR_EACH (member, members) {
    increase(&entering, router->vertices[*member].placed_weight);
    heaviest = PK_MAX(heaviest, router->vertices[*member].weight);
  }
  return heaviest > entering;
}

static void offer(struct router *router, uint32_t id) {
  const struct vertex *vertex = &router->vertices[id];
  double share = vertex->weight ? (double)vertex->placed_weight / (double)vertex->weight : 1;
  PK_RESERVE(router->heap, 1);
  pk_heap_push(router->heap.data, router->heap.size++,
               (struct pk_keyed){pk_descending_key(share), id});
}

// The next member is the one with the largest share of its callers placed, so that the arcs which
// lead backward, and carry nothing, are light ones.
static void order_members(struct router *router, uint32_t hub, uint32_t *order) {
  for (offer(router, hub); router->heap.size;) {
    uint32_t next = (uint32_t)router->heap.data[0].value;
    pk_heap_pop(router->heap.data, &router->heap.size);
    if (router->vertices[next].is_placed)
      continue;
    router->vertices[next].is_placed = true;
    *order++ = next;
    struct pk_ids arcs = pk_id_list(&router->index->calls.outgoing, next);
    PK_FOR_EACH (id, arcs) {
      struct vertex *callee = &router->vertices[ends_of(router, *id)->callee];
      if (callee->is_placed || !is_within_component(router, *id))
        continue;
      increase(&callee->placed_weight, router->arcs[*id].shares.weights);
      offer(router, ends_of(router, *id)->callee);
    }
  }
}

// From the last member back, so that those still placed are the earlier ones.
static void cross_cycle(struct router *router, const uint32_t *order, size_t count) {
  while (--count) {
    struct vertex *vertex = &router->vertices[order[count]];
    uint64_t kept = PK_MIN(vertex->supply, vertex->demand);
    router->flows->detours[order[count]].amount = vertex->supply - kept;
    vertex->is_placed = false;
    router->chosen_arcs.size = 0;
    struct pk_ids arcs = pk_id_list(&router->index->calls.incoming, order[count]);
    PK_FOR_EACH (id, arcs)
      if (is_within_component(router, *id) &&
          router->vertices[ends_of(router, *id)->caller].is_placed)
        PK_PUSH(router->chosen_arcs, *id);
    draw_from_callers(router, vertex->demand - kept);
  }
}

// Detours take the shortest way.
static void find_detours(struct router *router, uint32_t hub, uint32_t *order) {
  struct pk_detour *detours = router->flows->detours;
  size_t count = 0;
  order[count++] = hub;
  router->vertices[hub].has_detour = true;
  for (size_t next = 0; next < count; next++) {
    struct pk_ids arcs = pk_id_list(&router->index->calls.incoming, order[next]);
    PK_FOR_EACH (id, arcs) {
      uint32_t caller = ends_of(router, *id)->caller;
      if (!is_within_component(router, *id) || router->vertices[caller].has_detour)
        continue;
      router->vertices[caller].has_detour = true;
      detours[caller].site = router->arcs[*id].heaviest_site;
      order[count++] = caller;
    }
  }
  while (--count) {
    struct pk_detour detour = detours[order[count]];
    uint32_t next = router->index->graph->sites.data[detour.site].callee;
    if (next != hub)
      increase(&detours[next].amount, detour.amount);
  }
}

struct pk_flows pk_flows_find(const struct pk_site_index *index, struct pk_u64_vector values) {
  const struct pk_cost_graph *graph = index->graph;
  const struct pk_callgraph *calls = &index->calls;
  struct pk_flows flows = {.sites = pk_alloc_table(graph->sites.size, sizeof(uint64_t)),
                           .uncalled = pk_alloc_table(calls->node_count, sizeof(uint64_t)),
                           .detours = pk_alloc_table(calls->node_count, sizeof(struct pk_detour)),
                           .order = PK_NEW(uint32_t, calls->node_count),
                           .detour_order = PK_NEW(uint32_t, calls->node_count),
                           .counts_twice = PK_NEW(bool, calls->component_count)};
  PK_AUTO(router) router = {.index = index,
                            .values = values,
                            .flows = &flows,
                            .vertices = pk_alloc_table(calls->node_count, sizeof(struct vertex)),
                            .arcs = pk_alloc_table(calls->arcs.size, sizeof(struct arc))};
  weigh_sites(&router);
  for (uint32_t component = 0; component < calls->component_count; component++) {
    struct pk_ids members = pk_id_list(&calls->components, component);
    uint32_t first = calls->components.starts[component];
    uint32_t hub = flows.order[first] = supply_component(&router, members);
    if (members.size == 1)
      continue;
    flows.counts_twice[component] = !graph->marks_recursion && counts_twice(&router, members);
    order_members(&router, hub, flows.order + first);
    cross_cycle(&router, flows.order + first, members.size);
    find_detours(&router, hub, flows.detour_order + first);
  }
  for (uint32_t site = 0; site < graph->sites.size; site++)
    if (graph->sites.data[site].callee != PK_NO_ID)
      flows.sites[site] =
          pk_shares_take(&router.arcs[index->site_arcs[site]].shares, site_weight(&router, site));
  return flows;
}

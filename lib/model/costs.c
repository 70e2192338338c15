#include "profkit/model/costs.h"

#include "profkit/support/number.h"
#include "profkit/support/sort.h"

void pk_costs_cleanup(struct pk_costs *costs) {
  pk_calltree_cleanup(&costs->tree);
  free(costs->nodes.data);
  free(costs->preorder.data);
  free(costs->functions.data);
  free(costs->arcs.data);
  free(costs->utilization.data);
  free(costs->latencies);
  pk_latencies_cleanup(&costs->durations);
  pk_error_free(costs->spill_error);
}

uint32_t pk_costs_child(struct pk_costs *costs, uint32_t parent, uint32_t name) {
  struct pk_path path = PK_EMPTY_PATH;
  if (parent != PK_NO_ID)
    path = (struct pk_path){costs->nodes.data[parent].hash, parent};
  path = pk_calltree_child(&costs->tree, path, name);
  if (path.node == costs->nodes.size) {
    uint32_t depth = parent == PK_NO_ID ? 0 : costs->nodes.data[parent].depth + 1;
    PK_PUSH(costs->nodes, (struct pk_cost_node){.hash = path.hash, .depth = depth});
  }
  return path.node;
}

void pk_costs_add(struct pk_costs *costs, uint32_t node, uint64_t self, uint64_t calls) {
  struct pk_cost *cost = &costs->nodes.data[node].cost;
  cost->self = pk_add_capped(cost->self, self);
  cost->calls = pk_add_capped(cost->calls, calls);
}

static void add_up_totals(struct pk_costs *costs) {
  costs->total = 0;
  PK_FOR_EACH (node, costs->nodes)
    node->cost.total = node->cost.self;
  for (uint32_t node = (uint32_t)costs->nodes.size; node--;) {
    uint32_t parent = pk_calltree_parent(&costs->tree, node);
    uint64_t *sum = parent == PK_NO_ID ? &costs->total : &costs->nodes.data[parent].cost.total;
    *sum = pk_add_capped(*sum, costs->nodes.data[node].cost.total);
  }
}

static int compare_siblings(uint32_t a, uint32_t b, const void *context) {
  const struct pk_costs *costs = context;
  int order =
      PK_COMPARE(pk_calltree_parent(&costs->tree, a) + 1, pk_calltree_parent(&costs->tree, b) + 1);
  order =
      order ? order : PK_COMPARE(costs->nodes.data[b].cost.total, costs->nodes.data[a].cost.total);
  return order ? order : pk_str_compare(pk_costs_node_name(costs, a), pk_costs_node_name(costs, b));
}

// Sorted by parent, every node comes after its own, whose place is therefore known.
static void find_preorder(struct pk_costs *costs) {
  size_t count = costs->nodes.size;
  PK_AUTO_FREE uint32_t *sizes = PK_NEW(uint32_t, count);
  PK_AUTO_FREE uint32_t *next_places = PK_NEW(uint32_t, count + 1); // by parent plus one
  for (uint32_t node = (uint32_t)count; node--;) {
    uint32_t parent = pk_calltree_parent(&costs->tree, node);
    sizes[node]++;
    if (parent != PK_NO_ID)
      sizes[parent] += sizes[node];
  }
  PK_AUTO_FREE uint32_t *sorted = pk_sorted_ids(count, compare_siblings, costs);
  PK_COVER(costs->preorder, count);
  costs->preorder.size = count;
  for (size_t i = 0; i < count; i++) {
    uint32_t node = sorted[i],
             *place = &next_places[(uint32_t)(pk_calltree_parent(&costs->tree, node) + 1)];
    costs->preorder.data[*place] = node;
    next_places[node + 1] = *place + 1;
    *place += sizes[node];
  }
}

struct step {
  uint32_t name, arc;
};

static void add_up_functions(struct pk_costs *costs) {
  PK_AUTO_FREE uint32_t *times_on_path = PK_NEW(uint32_t, pk_strpool_size(costs->names));
  PK_AUTO_VECTOR(struct step) path = {0};
  PK_AUTO_VECTOR(uint32_t) arc_times_on_path = {0};
  PK_AUTO(pk_idmap) arc_ids = {0};
  PK_FOR_EACH (id, costs->preorder) {
    const struct pk_cost_node *node = &costs->nodes.data[*id];
    for (; path.size > node->depth; path.size--) {
      times_on_path[PK_LAST(path).name]--;
      if (path.size > 1)
        arc_times_on_path.data[PK_LAST(path).arc]--;
    }
    uint32_t name = pk_calltree_name(&costs->tree, *id);
    uint64_t total = times_on_path[name]++ ? 0 : node->cost.total;
    PK_COVER(costs->functions, name);
    struct pk_cost *cost = &costs->functions.data[name].cost;
    costs->functions.data[name] = (struct pk_function_cost){
        {pk_add_capped(cost->self, node->cost.self), pk_add_capped(cost->total, total),
         pk_add_capped(cost->calls, node->cost.calls)},
        true};
    PK_COVER(path, node->depth);
    PK_LAST(path).name = name;
    if (!node->depth)
      continue;
    uint32_t caller = path.data[node->depth - 1].name;
    uint32_t arc_id = PK_LAST(path).arc = pk_idmap_intern(&arc_ids, pk_pair(caller, name));
    PK_COVER(costs->arcs, arc_id);
    PK_COVER(arc_times_on_path, arc_id);
    uint64_t arc_total = arc_times_on_path.data[arc_id]++ ? 0 : node->cost.total;
    struct pk_arc_cost *arc = &costs->arcs.data[arc_id];
    *arc = (struct pk_arc_cost){caller,
                                name,
                                pk_add_capped(arc->calls, node->cost.calls),
                                pk_add_capped(arc->total, arc_total),
                                pk_add_capped(arc->self, node->cost.self),
                                pk_add_capped(arc->outermost, total)};
  }
}

void pk_costs_finish(struct pk_costs *costs) {
  add_up_totals(costs);
  find_preorder(costs);
  if (!costs->functions.size)
    add_up_functions(costs);
}

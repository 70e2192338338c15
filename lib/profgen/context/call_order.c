#include "call_order.h"

#include "profkit/model/callgraph.h"

// A function's part in the spanning tree of its cycle.
struct member {
  uint32_t group;   // leads towards the representative of those that the tree connects so far
  uint32_t callers; // arcs of the tree that enter it and are still to be followed
  bool is_listed;
};

// Functions are numbered in the order of their names.
struct ordering {
  struct pk_id_vector names;
  struct pk_callgraph graph;
  uint32_t *components; // by function
  struct member *members;
  bool *is_in_tree; // by arc
  struct pk_id_vector order;
};

static void ordering_cleanup(struct ordering *ordering) {
  pk_id_vector_cleanup(&ordering->names);
  pk_callgraph_cleanup(&ordering->graph);
  free(ordering->components);
  free(ordering->members);
  free(ordering->is_in_tree);
}

static struct pk_remap number_functions(const struct pk_context_tree *tree,
                                        struct pk_id_vector *names) {
  struct pk_remap numbers = {0};
  for (size_t node = 1; node < tree->nodes.size; node++) {
    uint32_t name = tree->nodes.data[node].name;
    if (pk_remap_get(&numbers, name) == PK_NO_ID) {
      pk_remap_set(&numbers, name, 0);
      PK_PUSH(*names, name);
    }
  }
  pk_sort_ids(names->data, names->size, pk_sprof_compare_names, tree->names);
  for (uint32_t number = 0; number < names->size; number++)
    pk_remap_set(&numbers, names->data[number], number);
  return numbers;
}

static void build_graph(struct ordering *ordering, const struct pk_context_tree *tree,
                        uint64_t cold) {
  PK_AUTO(pk_remap) numbers = number_functions(tree, &ordering->names);
  PK_AUTO_VECTOR(struct pk_keyed) calls = {0};
  for (uint32_t node = 1; node < tree->nodes.size; node++) {
    const struct pk_context *callee = &tree->nodes.data[node];
    if (callee->parent == PK_ROOT_CONTEXT)
      continue;
    uint64_t pair = pk_pair(pk_remap_get(&numbers, tree->nodes.data[callee->parent].name),
                            pk_remap_get(&numbers, callee->name));
    PK_PUSH(calls, (struct pk_keyed){pair, pk_context_weight(tree, node)});
  }
  pk_sort_keyed(calls.data, calls.size);

  // The graph's walk takes the newest arc first, so the arcs go in against the order of names.
  for (size_t left = calls.size; left;) {
    uint64_t pair = calls.data[left - 1].key, weight = 0;
    while (left && calls.data[left - 1].key == pair)
      pk_count_up(&weight, calls.data[--left].value);
    if (!cold || weight > cold)
      PK_PUSH(ordering->graph.arcs,
              (struct pk_arc){(uint32_t)(pair >> 32), (uint32_t)pair, weight});
  }
  pk_callgraph_link(&ordering->graph, (uint32_t)ordering->names.size);
}

static uint32_t find_group(struct member *members, uint32_t function) {
  while (members[function].group != function)
    function = members[function].group = members[members[function].group].group;
  return function;
}

static uint64_t heaviest_first(uint32_t arc, const void *graph) {
  return ~((const struct pk_callgraph *)graph)->arcs.data[arc].count;
}

// The arcs between the functions of a cycle, by weight.
static struct pk_id_vector list_inner_arcs(const struct ordering *ordering, struct pk_ids cycle) {
  struct pk_id_vector inner = {0};
  for (size_t i = cycle.size; i--;) {
    struct pk_ids arcs = pk_id_list(&ordering->graph.outgoing, cycle.data[i]);
    for (size_t j = arcs.size; j--;) {
      uint32_t callee = ordering->graph.arcs.data[arcs.data[j]].callee;
      if (ordering->components[callee] == ordering->components[cycle.data[i]])
        PK_PUSH(inner, arcs.data[j]);
    }
  }
  pk_sort_ids_by_key(inner.data, inner.size, heaviest_first, &ordering->graph);
  return inner;
}

static void list_if_ready(struct ordering *ordering, uint32_t function) {
  struct member *member = &ordering->members[function];
  if (member->callers || member->is_listed)
    return;
  member->is_listed = true;
  PK_PUSH(ordering->order, function);
}

// Finds a maximum spanning tree by Kruskal's method, and goes down it breadth first.
static void list_cycle(struct ordering *ordering, struct pk_ids cycle) {
  const struct pk_arc *arcs = ordering->graph.arcs.data;
  struct member *members = ordering->members;
  PK_AUTO(pk_id_vector) inner = list_inner_arcs(ordering, cycle);
  PK_FOR_EACH (arc, inner) {
    uint32_t from = find_group(members, arcs[*arc].caller);
    uint32_t to = find_group(members, arcs[*arc].callee);
    if (from == to)
      continue;
    members[to].group = from;
    members[arcs[*arc].callee].callers++;
    ordering->is_in_tree[*arc] = true;
  }

  size_t next = ordering->order.size;
  PK_FOR_EACH (arc, inner)
    list_if_ready(ordering, arcs[*arc].caller);
  for (; next < ordering->order.size; next++) {
    struct pk_ids calls = pk_id_list(&ordering->graph.outgoing, ordering->order.data[next]);
    for (size_t i = calls.size; i--;) {
      if (!ordering->is_in_tree[calls.data[i]])
        continue;
      members[arcs[calls.data[i]].callee].callers--;
      list_if_ready(ordering, arcs[calls.data[i]].callee);
    }
  }
}

struct pk_id_vector pk_order_top_down(const struct pk_context_tree *tree, uint64_t cold) {
  PK_AUTO(ordering) ordering = {0};
  build_graph(&ordering, tree, cold);
  ordering.components = pk_callgraph_number_components(&ordering.graph);
  ordering.is_in_tree = PK_NEW(bool, ordering.graph.arcs.size);
  ordering.members = PK_NEW(struct member, ordering.names.size);
  for (uint32_t function = 0; function < ordering.names.size; function++)
    ordering.members[function].group = function;

  for (size_t i = ordering.graph.component_count; i--;) {
    struct pk_ids component = pk_id_list(&ordering.graph.components, i);
    if (component.size == 1)
      PK_PUSH(ordering.order, component.data[0]);
    else
      list_cycle(&ordering, component);
  }
  PK_FOR_EACH (function, ordering.order)
    *function = ordering.names.data[*function];
  return ordering.order;
}

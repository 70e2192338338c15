// Rounding in the last bit decides ties in the reports, so sums are taken in gprof's order: arcs
// newest first, and the members of a cycle by address.
#include "profkit/gmon/analysis/analysis.h"

static void number_cycles(struct pk_gmon_analysis *analysis) {
  const struct pk_callgraph *graph = &analysis->graph;
  PK_AUTO_VECTOR(struct pk_keyed) by_head = {0};
  for (uint32_t component = 0; component < graph->component_count; component++) {
    struct pk_ids members = pk_id_list(&graph->components, component);
    if (members.size > 1)
      PK_PUSH(by_head, (struct pk_keyed){members.data[0], component});
  }
  pk_sort_keyed(by_head.data, by_head.size);
  PK_FOR_EACH (entry, by_head) {
    PK_PUSH(analysis->cycle_components, (uint32_t)entry->value);
    uint32_t cycle = (uint32_t)analysis->cycle_components.size;
    PK_PUSH(analysis->nodes, (struct pk_gmon_node){.cycle = cycle});
    struct pk_ids members = pk_gmon_cycle_members(analysis, cycle);
    PK_FOR_EACH (member, members)
      analysis->nodes.data[*member].cycle = cycle;
  }
}

static void add_calls(struct pk_gmon_node *node, bool from_itself, uint64_t count) {
  uint64_t *calls = from_itself ? &node->self_calls : &node->calls;
  *calls = pk_add_capped(*calls, count);
}

static void count_calls(struct pk_gmon_analysis *analysis) {
  PK_FOR_EACH (arc, analysis->graph.arcs) {
    uint32_t unit = pk_gmon_unit(analysis, arc->callee);
    add_calls(&analysis->nodes.data[arc->callee], arc->caller == arc->callee, arc->count);
    if (unit != arc->callee && arc->caller != arc->callee)
      add_calls(&analysis->nodes.data[unit], unit == pk_gmon_unit(analysis, arc->caller),
                arc->count);
  }
}

static int compare_ids(uint32_t a, uint32_t b, const void *unused) {
  (void)unused;
  return PK_COMPARE(a, b);
}

// Callees first, and within a cycle by address.
static uint32_t *order_symbols(const struct pk_callgraph *graph) {
  uint32_t *order = PK_NEW(uint32_t, graph->node_count);
  memcpy(order, graph->components.ids, graph->node_count * sizeof *order);
  for (uint32_t component = 0; component < graph->component_count; component++)
    pk_sort_ids(order + graph->components.starts[component],
                pk_id_list(&graph->components, component).size, compare_ids, NULL);
  return order;
}

// Four dependent loads lead from a symbol to the nodes of its neighbours. This prefetches a
// different one of them for each of four upcoming symbols, so that the cache misses overlap.
static inline void prefetch_ahead(const struct pk_gmon_analysis *analysis, const uint32_t *next,
                                  ptrdiff_t step, bool are_callers) {
  const struct pk_callgraph *graph = &analysis->graph;
  const struct pk_id_lists *lists = are_callers ? &graph->incoming : &graph->outgoing;
  pk_prefetch(&analysis->nodes.data[next[3 * step]]);
  pk_prefetch(&lists->starts[next[3 * step]]);
  pk_prefetch(pk_id_list(lists, next[2 * step]).data);
  struct pk_ids later = pk_id_list(lists, next[step]), sooner = pk_id_list(lists, next[0]);
  PK_FOR_EACH (id, later)
    pk_prefetch(&graph->arcs.data[*id]);
  PK_FOR_EACH (id, sooner) {
    const struct pk_arc *arc = &graph->arcs.data[*id];
    pk_prefetch(&analysis->nodes.data[are_callers ? arc->caller : arc->callee]);
  }
}

static void inherit_from_callers(struct pk_gmon_analysis *analysis, struct pk_ids members) {
  uint32_t unit_id = pk_gmon_unit(analysis, members.data[0]);
  struct pk_gmon_node *unit = &analysis->nodes.data[unit_id];
  PK_FOR_EACH (member, members) {
    struct pk_ids arcs = pk_id_list(&analysis->graph.incoming, *member);
    for (size_t i = arcs.size; i--;) {
      const struct pk_arc *arc = &analysis->graph.arcs.data[arcs.data[i]];
      if (pk_gmon_unit(analysis, arc->caller) == unit_id)
        continue;
      const struct pk_gmon_node *caller = &analysis->nodes.data[arc->caller];
      unit->is_shown |= caller->is_shown;
      if (unit->calls)
        unit->fraction += caller->fraction * ((double)arc->count / (double)unit->calls);
    }
  }
}

// Decides what the graph shows and counts of a component, whose callers are already decided.
static void select_component(struct pk_gmon_analysis *analysis, struct pk_ids members,
                             const uint32_t *by_address) {
  inherit_from_callers(analysis, members);
  struct pk_gmon_node *unit = &analysis->nodes.data[pk_gmon_unit(analysis, members.data[0])];
  const struct pk_gmon_selection *selection = &analysis->selection;
  const double inherited = unit->fraction;
  const bool is_below_shown = unit->is_shown;
  bool any_shown = false, any_counted = false;
  for (size_t i = members.size; i--;) {
    struct pk_gmon_node *node = &analysis->nodes.data[by_address[i]];
    node->is_shown = is_below_shown ? !pk_gmon_is_rejected(selection, PK_GMON_GRAPH, by_address[i])
                                    : pk_gmon_is_selected(selection, PK_GMON_GRAPH, by_address[i]);
    if (inherited != 0)
      node->fraction = pk_gmon_is_rejected(selection, PK_GMON_TIME, by_address[i]) ? 0 : inherited;
    else
      node->fraction = pk_gmon_is_selected(selection, PK_GMON_TIME, by_address[i]);
    node->graph_time = node->time * node->fraction;
    analysis->graph_total_time += node->graph_time;
    any_shown |= node->is_shown;
    any_counted |= node->fraction != 0;
  }
  if (members.size == 1)
    return;
  // gprof leaves a cycle that nothing calls without an entry and without time.
  unit->is_shown |= any_shown;
  if (inherited == 0 && any_counted)
    unit->fraction = 1;
  PK_FOR_EACH (member, members)
    if (analysis->nodes.data[*member].fraction != 0)
      unit->time += analysis->nodes.data[*member].time;
  unit->graph_time = unit->fraction * unit->time;
}

static void collect_from_callees(struct pk_gmon_analysis *analysis, uint32_t symbol) {
  struct pk_gmon_node *nodes = analysis->nodes.data, *caller = &nodes[symbol];
  struct pk_gmon_node *own_unit = &nodes[pk_gmon_unit(analysis, symbol)];
  struct pk_ids arcs = pk_id_list(&analysis->graph.outgoing, symbol);
  for (size_t i = arcs.size; i-- && caller->fraction != 0;) {
    const struct pk_arc *arc = &analysis->graph.arcs.data[arcs.data[i]];
    const struct pk_gmon_node *unit = &nodes[pk_gmon_unit(analysis, arc->callee)];
    if (!arc->count || unit == own_unit || nodes[arc->callee].fraction == 0)
      continue;
    double part = (double)arc->count / (double)unit->calls;
    struct pk_gmon_share share = {unit->time * part, unit->child_time * part};
    double sum = share.time + share.child_time;
    caller->child_time += sum;
    caller->graph_child_time += caller->fraction * sum;
    if (own_unit != caller) {
      own_unit->child_time += sum;
      own_unit->graph_child_time += caller->fraction * sum;
    }
    analysis->shares[arcs.data[i]] =
        (struct pk_gmon_share){share.time * caller->fraction, share.child_time * caller->fraction};
  }
}

void pk_gmon_propagate(struct pk_gmon_analysis *analysis) {
  const struct pk_callgraph *graph = &analysis->graph;
  pk_callgraph_link(&analysis->graph, (uint32_t)analysis->symbols.size);
  number_cycles(analysis);
  count_calls(analysis);
  PK_AUTO_FREE uint32_t *order = order_symbols(graph);
  for (uint32_t component = graph->component_count; component--;) {
    uint32_t first = graph->components.starts[component];
    if (first >= 8)
      prefetch_ahead(analysis, order + first - 2, -2, true);
    select_component(analysis, pk_id_list(&graph->components, component), order + first);
  }
  analysis->shares = pk_alloc_table(graph->arcs.size, sizeof *analysis->shares);
  for (uint32_t i = 0; i < graph->node_count; i++) {
    if (i + 8 < graph->node_count)
      prefetch_ahead(analysis, order + i + 2, 2, false);
    collect_from_callees(analysis, order[i]);
  }
}

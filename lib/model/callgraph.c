#include "profkit/model/callgraph.h"

#include "profkit/support/number.h"

void pk_callgraph_add(struct pk_callgraph *graph, uint32_t caller, uint32_t callee,
                      uint64_t count) {
  uint32_t id = pk_idmap_intern(&graph->arc_ids, pk_pair(caller, callee));
  if (id == graph->arcs.size)
    PK_PUSH(graph->arcs, (struct pk_arc){caller, callee, 0});
  graph->arcs.data[id].count = pk_add_capped(graph->arcs.data[id].count, count);
}

static struct pk_id_lists group_arcs(const struct pk_callgraph *graph, bool by_caller) {
  struct pk_id_lists lists = {PK_NEW(uint32_t, graph->node_count + 2),
                              PK_NEW(uint32_t, graph->arcs.size)};
  PK_FOR_EACH (arc, graph->arcs)
    lists.starts[(by_caller ? arc->caller : arc->callee) + 2]++;
  for (uint32_t node = 0; node < graph->node_count; node++)
    lists.starts[node + 2] += lists.starts[node + 1];
  for (uint32_t id = 0; id < graph->arcs.size; id++) {
    const struct pk_arc *arc = &graph->arcs.data[id];
    lists.ids[lists.starts[(by_caller ? arc->caller : arc->callee) + 1]++] = id;
  }
  return lists;
}

// Gabow's path-based algorithm.
struct visit {
  uint32_t node, arcs_left;
};

struct walk {
  struct pk_callgraph *graph;
  uint32_t *places; // by node: 0 if unseen, FINISHED, or one more than its place in `unfinished`
  PK_VECTOR(struct visit) path;
  PK_VECTOR(uint32_t) unfinished, heads; // `heads` holds the places at which components may start
};

#define FINISHED UINT32_MAX

static void enter(struct walk *walk, uint32_t node) {
  PK_PUSH(walk->unfinished, node);
  walk->places[node] = (uint32_t)walk->unfinished.size;
  PK_PUSH(walk->heads, walk->places[node]);
  PK_PUSH(walk->path,
          (struct visit){node, (uint32_t)pk_id_list(&walk->graph->outgoing, node).size});
}

static void leave(struct walk *walk) {
  struct pk_callgraph *graph = walk->graph;
  uint32_t place = walk->places[walk->path.data[--walk->path.size].node];
  if (PK_LAST(walk->heads) != place)
    return;
  walk->heads.size--;
  uint32_t end = graph->components.starts[graph->component_count];
  for (size_t i = place - 1; i < walk->unfinished.size; i++) {
    graph->components.ids[end++] = walk->unfinished.data[i];
    walk->places[walk->unfinished.data[i]] = FINISHED;
  }
  graph->components.starts[++graph->component_count] = end;
  walk->unfinished.size = place - 1;
}

static void walk_from(struct walk *walk, uint32_t root) {
  const struct pk_callgraph *graph = walk->graph;
  for (enter(walk, root); walk->path.size;) {
    struct visit *visit = &PK_LAST(walk->path);
    if (!visit->arcs_left) {
      leave(walk);
      continue;
    }
    uint32_t arc = pk_id_list(&graph->outgoing, visit->node).data[--visit->arcs_left];
    uint32_t callee = graph->arcs.data[arc].callee;
    if (!walk->places[callee])
      enter(walk, callee);
    while (PK_LAST(walk->heads) > walk->places[callee])
      walk->heads.size--;
  }
}

void pk_callgraph_link(struct pk_callgraph *graph, uint32_t node_count) {
  pk_idmap_cleanup(&graph->arc_ids);
  graph->arc_ids = (struct pk_idmap){0};
  graph->node_count = node_count;
  graph->outgoing = group_arcs(graph, true);
  graph->incoming = group_arcs(graph, false);
  graph->components =
      (struct pk_id_lists){PK_NEW(uint32_t, node_count + 1), PK_NEW(uint32_t, node_count)};

  struct walk walk = {graph, PK_NEW(uint32_t, node_count)};
  for (uint32_t root = 0; root < node_count; root++)
    if (!walk.places[root])
      walk_from(&walk, root);
  free(walk.places);
  free(walk.path.data);
  free(walk.unfinished.data);
  free(walk.heads.data);
}

static void release_lists(struct pk_id_lists *lists) {
  free(lists->starts);
  free(lists->ids);
}

void pk_callgraph_cleanup(struct pk_callgraph *graph) {
  free(graph->arcs.data);
  pk_idmap_cleanup(&graph->arc_ids);
  release_lists(&graph->outgoing);
  release_lists(&graph->incoming);
  release_lists(&graph->components);
}

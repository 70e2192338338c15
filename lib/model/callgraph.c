#include "profkit/model/callgraph.h"

#include "profkit/support/base/number.h"

struct pk_id_lists pk_group_ids(size_t count, uint32_t list_count, pk_list_of_id *list_of,
                                const void *context) {
  struct pk_id_lists lists = {PK_NEW(uint32_t, list_count + 2), PK_NEW(uint32_t, count)};
  for (size_t id = 0; id < count; id++)
    lists.starts[list_of(id, context) + 2]++;
  for (uint32_t list = 0; list < list_count; list++)
    lists.starts[list + 2] += lists.starts[list + 1];
  for (size_t id = 0; id < count; id++)
    lists.ids[lists.starts[list_of(id, context) + 1]++] = (uint32_t)id;
  return lists;
}

void pk_id_lists_cleanup(struct pk_id_lists *lists) {
  free(lists->starts);
  free(lists->ids);
}

static uint32_t caller_of(size_t arc, const void *arcs) {
  return ((const struct pk_arc *)arcs)[arc].caller;
}

static uint32_t callee_of(size_t arc, const void *arcs) {
  return ((const struct pk_arc *)arcs)[arc].callee;
}

static struct pk_id_lists group_arcs(const struct pk_callgraph *graph, pk_list_of_id *end_of) {
  return pk_group_ids(graph->arcs.size, graph->node_count, end_of, graph->arcs.data);
}

static void merge_repeated_arcs(struct pk_callgraph *graph) {
  struct pk_arc *arcs = graph->arcs.data;
  struct pk_id_lists by_caller = group_arcs(graph, caller_of);
  struct latest {
    uint32_t caller_plus_one, arc;
  };
  PK_AUTO_FREE struct latest *by_callee = PK_NEW(struct latest, graph->node_count);
  for (size_t i = 0; i < graph->arcs.size; i++) {
    struct pk_arc *arc = &arcs[by_caller.ids[i]];
    struct latest *latest = &by_callee[arc->callee];
    if (latest->caller_plus_one == arc->caller + 1) {
      arcs[latest->arc].count = pk_add_capped(arcs[latest->arc].count, arc->count);
      arc->caller = PK_NO_ID;
    } else {
      *latest = (struct latest){arc->caller + 1, by_caller.ids[i]};
    }
  }
  pk_id_lists_cleanup(&by_caller);
  size_t kept = 0;
  PK_FOR_EACH (arc, graph->arcs)
    if (arc->caller != PK_NO_ID)
      arcs[kept++] = *arc;
  graph->arcs.size = kept;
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
  graph->node_count = node_count;
  merge_repeated_arcs(graph);
  graph->outgoing = group_arcs(graph, caller_of);
  graph->incoming = group_arcs(graph, callee_of);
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

uint32_t *pk_callgraph_number_components(const struct pk_callgraph *graph) {
  uint32_t *numbers = PK_NEW(uint32_t, graph->node_count);
  for (uint32_t component = 0; component < graph->component_count; component++) {
    struct pk_ids members = pk_id_list(&graph->components, component);
    PK_FOR_EACH (member, members)
      numbers[*member] = component;
  }
  return numbers;
}

void pk_callgraph_cleanup(struct pk_callgraph *graph) {
  free(graph->arcs.data);
  pk_id_lists_cleanup(&graph->outgoing);
  pk_id_lists_cleanup(&graph->incoming);
  pk_id_lists_cleanup(&graph->components);
}

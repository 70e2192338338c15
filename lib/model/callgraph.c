#include "profkit/model/callgraph.h"

#include "profkit/support/base/number.h"

struct pk_id_lists pk_group_ids(size_t count, uint32_t list_count, pk_list_of_id *list_of,
                                const void *context) {
  struct pk_id_lists lists = {PK_NEW(uint32_t, list_count + 2),
                              pk_realloc(NULL, count, sizeof(uint32_t))};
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

uint32_t *pk_number_pairs(size_t count, uint32_t limit, pk_list_of_id *first_of,
                          pk_list_of_id *second_of, const void *context) {
  PK_AUTO(pk_id_lists) by_first = pk_group_ids(count, limit, first_of, context);
  struct latest {
    uint32_t first_plus_one, earliest_id;
  };
  PK_AUTO_FREE struct latest *by_second = PK_NEW(struct latest, limit);
  uint32_t *numbers = pk_realloc(NULL, count, sizeof *numbers);
  for (uint32_t first = 0; first < limit; first++) {
    struct pk_ids ids = pk_id_list(&by_first, first);
    PK_FOR_EACH (id, ids) {
      struct latest *latest = &by_second[second_of(*id, context)];
      if (latest->first_plus_one != first + 1)
        *latest = (struct latest){first + 1, *id};
      numbers[*id] = latest->earliest_id;
    }
  }
  uint32_t next = 0;
  for (size_t id = 0; id < count; id++)
    numbers[id] = numbers[id] == id ? next++ : numbers[numbers[id]];
  return numbers;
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

void pk_callgraph_merge_arcs(struct pk_callgraph *graph, uint32_t node_count) {
  struct pk_arc *arcs = graph->arcs.data;
  PK_AUTO_FREE uint32_t *numbers =
      pk_number_pairs(graph->arcs.size, node_count, caller_of, callee_of, arcs);
  size_t kept = 0;
  for (size_t i = 0; i < graph->arcs.size; i++) {
    if (numbers[i] == kept)
      arcs[kept++] = arcs[i];
    else
      arcs[numbers[i]].count = pk_add_capped(arcs[numbers[i]].count, arcs[i].count);
  }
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
  pk_callgraph_merge_arcs(graph, node_count);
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

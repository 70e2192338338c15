#include "loops.h"

enum { LEAST_FRACTION = 500, FREE_STEPS = 1 << 24, STEPS_PER_SITE = 64 };

// How the search has reached a state.
struct pk_loop_step {
  uint32_t arc, previous;
  bool is_reached;
};

struct pk_loops pk_loops_start(const struct pk_site_index *index, const struct pk_flows *flows,
                               struct pk_u64_vector values, uint64_t whole) {
  const struct pk_cost_graph *graph = index->graph;
  if (!graph->has_totals || !graph->marks_recursion)
    return (struct pk_loops){0};
  struct pk_loops loops = {.index = index,
                           .arcs = PK_NEW(struct pk_spare_arc, index->calls.arcs.size),
                           .recurses = PK_NEW(bool, graph->profile->functions->size),
                           .least = whole / LEAST_FRACTION + 1,
                           .steps_left = FREE_STEPS + STEPS_PER_SITE * graph->sites.size,
                           .steps = PK_NEW(struct pk_loop_step, 2 * graph->vertices.size)};
  PK_FOR_EACH (vertex, graph->vertices)
    if (vertex->is_recursive)
      loops.recurses[vertex->function] = true;
  PK_AUTO_FREE uint64_t *most = PK_NEW(uint64_t, index->calls.arcs.size);
  for (uint32_t id = 0; id < graph->sites.size; id++) {
    const struct pk_site *site = &graph->sites.data[id];
    if (site->callee == PK_NO_ID ||
        index->components[site->callee] != index->components[site->vertex])
      continue;
    struct pk_detour detour = flows->detours[site->vertex];
    uint64_t used = pk_add_capped(flows->sites[id], detour.site == id ? detour.amount : 0);
    uint64_t total = pk_value_at(&values, id), spare = total - PK_MIN(total, used);
    uint32_t arc = index->site_arcs[id];
    loops.arcs[arc].amount = pk_add_capped(loops.arcs[arc].amount, spare);
    if (spare > most[arc]) {
      most[arc] = spare;
      loops.arcs[arc].site = id;
    }
  }
  return loops;
}

void pk_loops_cleanup(struct pk_loops *loops) {
  free(loops->arcs);
  free(loops->recurses);
  free(loops->steps);
  pk_id_vector_cleanup(&loops->found);
  pk_id_vector_cleanup(&loops->queue);
}

// Breadth first, over the arcs that have this much room. It gives the last state, or 0.
static uint32_t search(struct pk_loops *loops, uint32_t vertex, uint64_t room) {
  const struct pk_callgraph *calls = &loops->index->calls;
  const struct pk_vertex *vertices = loops->index->graph->vertices.data;
  uint32_t function = vertices[vertex].function;
  PK_FOR_EACH (state, loops->queue)
    loops->steps[*state].is_reached = false;
  loops->queue.size = 0;
  PK_PUSH(loops->queue, 2 * vertex);
  loops->steps[loops->queue.data[0]].is_reached = true;
  for (size_t next = 0; next < loops->queue.size && loops->steps_left; next++) {
    uint32_t state = loops->queue.data[next];
    if (state % 2 && vertices[state / 2].function == function)
      return state;
    struct pk_ids arcs = pk_id_list(&calls->outgoing, state / 2);
    loops->steps_left -= PK_MIN(loops->steps_left, arcs.size);
    PK_FOR_EACH (arc, arcs) {
      uint32_t callee = calls->arcs.data[*arc].callee;
      uint32_t reached = 2 * callee + (state % 2 || pk_is_first_call(vertices[callee], function));
      if (loops->arcs[*arc].amount < room || loops->arcs[*arc].closed_to == vertex ||
          loops->steps[reached].is_reached)
        continue;
      loops->steps[reached] = (struct pk_loop_step){*arc, state, true};
      PK_PUSH(loops->queue, reached);
    }
  }
  return 0;
}

bool pk_loops_find(struct pk_loops *loops, uint32_t vertex, uint64_t amount) {
  if (!loops->index || vertex == PK_OUTSIDE ||
      !loops->recurses[loops->index->graph->vertices.data[vertex].function])
    return false;
  uint32_t state = 0;
  for (uint64_t room = amount; room >= loops->least && !state; room /= 2)
    state = search(loops, vertex, room);
  if (!state)
    return false;
  loops->found.size = 0;
  loops->room = amount;
  for (; state != 2 * vertex; state = loops->steps[state].previous) {
    PK_PUSH(loops->found, loops->steps[state].arc);
    loops->room = PK_MIN(loops->room, loops->arcs[PK_LAST(loops->found)].amount);
  }
  return true;
}

// If the stacks could not fill the loop, the rest of them have passed one of its functions already.
void pk_loops_take(struct pk_loops *loops, uint64_t amount) {
  const struct pk_arc *ends = loops->index->calls.arcs.data;
  const struct pk_vertex *vertices = loops->index->graph->vertices.data;
  uint32_t start = ends[PK_LAST(loops->found)].caller;
  bool closes = amount < loops->room;
  for (size_t i = loops->found.size; i--;) {
    uint32_t id = loops->found.data[i];
    loops->arcs[id].amount -= PK_MIN(loops->arcs[id].amount, amount);
    if (closes && pk_is_first_call(vertices[ends[id].callee], vertices[start].function)) {
      loops->arcs[id].closed_to = start;
      closes = false;
    }
  }
}

#include "tail_calls.h"

#include "profkit/support/base/remap.h"

// A call or a jump, with one of its targets.
struct edge {
  uint32_t source; // an id in `sources`
  uint32_t from;   // a function, or PK_NO_ID for a call
  uint32_t to;
  uint32_t next; // among those of the same call, or the jumps of the same function
};

// What a search knows of a function.
struct visit {
  uint64_t search; // the last that reached it
  uint32_t edge;   // by which it did
  uint32_t jumps;
};

struct answer {
  size_t first, count; // in `answer_jumps`
};

struct pk_tail_calls {
  size_t most_jumps;
  struct pk_idmap sources;  // addresses
  struct pk_idmap edge_ids; // pairs of a source and a function
  PK_VECTOR(struct edge) edges;
  struct pk_remap call_edges; // from a source to its first edge
  struct pk_remap jump_edges; // from a function to its first edge
  struct pk_remap entering;   // from a function to some jump into it

  struct pk_idmap questions; // pairs of a source and a function
  PK_VECTOR(struct answer) answers;
  struct pk_u64_vector answer_jumps;

  PK_VECTOR(struct visit) visits; // by function
  uint64_t searches;
  struct pk_id_vector queue;
};

struct pk_tail_calls *pk_tail_calls_new(size_t most_jumps) {
  struct pk_tail_calls *calls = PK_NEW(struct pk_tail_calls, 1);
  calls->most_jumps = most_jumps;
  return calls;
}

void pk_tail_calls_free(struct pk_tail_calls *calls) {
  if (!calls)
    return;
  pk_idmap_cleanup(&calls->sources);
  pk_idmap_cleanup(&calls->edge_ids);
  free(calls->edges.data);
  pk_remap_cleanup(&calls->call_edges);
  pk_remap_cleanup(&calls->jump_edges);
  pk_remap_cleanup(&calls->entering);
  pk_idmap_cleanup(&calls->questions);
  free(calls->answers.data);
  pk_u64_vector_cleanup(&calls->answer_jumps);
  free(calls->visits.data);
  pk_id_vector_cleanup(&calls->queue);
  free(calls);
}

static void add_edge(struct pk_tail_calls *calls, uint64_t address, uint32_t from, uint32_t to) {
  uint32_t source = pk_idmap_intern(&calls->sources, address);
  uint32_t id = pk_idmap_intern(&calls->edge_ids, pk_pair(source, to));
  if (id < calls->edges.size)
    return;
  bool is_call = from == PK_NO_ID;
  struct pk_remap *lists = is_call ? &calls->call_edges : &calls->jump_edges;
  uint32_t list = is_call ? source : from;
  PK_PUSH(calls->edges, (struct edge){source, from, to, pk_remap_get(lists, list)});
  pk_remap_set(lists, list, id);
  if (!is_call)
    pk_remap_set(&calls->entering, to, id);
  PK_GROW_TO(calls->visits, to);
}

void pk_tail_calls_add_call(struct pk_tail_calls *calls, uint64_t address, uint32_t callee) {
  add_edge(calls, address, PK_NO_ID, callee);
}

void pk_tail_calls_add_jump(struct pk_tail_calls *calls, uint64_t address, uint32_t from,
                            uint32_t to) {
  add_edge(calls, address, from, to);
}

static void follow_edges(struct pk_tail_calls *calls, uint32_t first, uint32_t barred,
                         uint32_t jumps) {
  for (uint32_t edge = first; edge != PK_NO_ID; edge = calls->edges.data[edge].next) {
    uint32_t to = calls->edges.data[edge].to;
    if (edge == barred || calls->visits.data[to].search == calls->searches)
      continue;
    calls->visits.data[to] = (struct visit){calls->searches, edge, jumps};
    PK_PUSH(calls->queue, to);
  }
}

// Searches breadth first for a way that does not use the edge `barred`.
static bool can_reach(struct pk_tail_calls *calls, uint32_t call, uint32_t goal, uint32_t barred) {
  calls->searches++;
  calls->queue.size = 0;
  follow_edges(calls, pk_remap_get(&calls->call_edges, call), barred, 0);
  for (size_t next = 0; calls->visits.data[goal].search != calls->searches; next++) {
    if (next == calls->queue.size)
      return false;
    uint32_t function = calls->queue.data[next], jumps = calls->visits.data[function].jumps;
    if (jumps < calls->most_jumps)
      follow_edges(calls, pk_remap_get(&calls->jump_edges, function), barred, jumps + 1);
  }
  return true;
}

// Any other way without a cycle would have to avoid some edge of the shortest one.
static struct answer find_only_way(struct pk_tail_calls *calls, uint32_t call, uint32_t goal) {
  if (!can_reach(calls, call, goal, PK_NO_ID))
    return (struct answer){0};
  PK_AUTO(pk_id_vector) way = {0}; // from the goal back to the call
  for (uint32_t at = goal; at != PK_NO_ID; at = calls->edges.data[PK_LAST(way)].from)
    PK_PUSH(way, calls->visits.data[at].edge);
  struct answer answer = {calls->answer_jumps.size, way.size - 1};
  PK_FOR_EACH (edge, way)
    if (!answer.count || can_reach(calls, call, goal, *edge))
      return (struct answer){0};
  for (size_t i = answer.count; i--;)
    PK_PUSH(calls->answer_jumps, calls->sources.keys.data[calls->edges.data[way.data[i]].source]);
  return answer;
}

void pk_tail_calls_infer(struct pk_tail_calls *calls, uint64_t call_address, uint32_t function,
                         struct pk_u64_vector *stack) {
  if (pk_remap_get(&calls->entering, function) == PK_NO_ID)
    return;
  uint32_t call = pk_idmap_find(&calls->sources, call_address);
  uint32_t question = pk_idmap_intern(&calls->questions, pk_pair(call, function));
  if (question == calls->answers.size)
    PK_PUSH(calls->answers, find_only_way(calls, call, function));
  struct answer answer = calls->answers.data[question];
  for (size_t i = 0; i < answer.count; i++)
    PK_PUSH(*stack, calls->answer_jumps.data[answer.first + i]);
}

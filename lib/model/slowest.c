#include "profkit/model/slowest.h"

#include "profkit/model/focus.h"

void pk_slowest_cleanup(struct pk_slowest *slowest) {
  free(slowest->calls.data);
  free(slowest->heap.data);
  free(slowest->node_states.data);
}

static bool passes_focus(struct pk_profile *profile, uint32_t node) {
  struct pk_slowest *slowest = &profile->slowest;
  for (uint32_t next = (uint32_t)slowest->node_states.size; next <= node; next++) {
    uint32_t parent = pk_calltree_parent(&profile->tree, next);
    unsigned state =
        pk_focus_enter(slowest->focus, parent == PK_NO_ID ? 0 : slowest->node_states.data[parent],
                       pk_node_function(profile, next));
    PK_PUSH(slowest->node_states, (uint8_t)state);
  }
  return pk_focus_shows(slowest->node_states.data[node]) &&
         pk_focus_picks(slowest->focus, pk_node_function(profile, node));
}

void pk_slowest_offer(struct pk_profile *profile, uint32_t node, struct pk_single_call call) {
  struct pk_slowest *slowest = &profile->slowest;
  if (slowest->focus && !passes_focus(profile, node))
    return;
  call.function = pk_node_function(profile, node);
  if (slowest->heap.size < slowest->limit) {
    PK_RESERVE(slowest->heap, 1);
    pk_heap_push(slowest->heap.data, slowest->heap.size++,
                 (struct pk_keyed){call.duration, slowest->calls.size});
    PK_PUSH(slowest->calls, call);
    return;
  }
  uint64_t place = slowest->heap.data[0].value;
  slowest->calls.data[place] = call;
  pk_heap_replace_top(slowest->heap.data, slowest->heap.size,
                      (struct pk_keyed){call.duration, place});
}

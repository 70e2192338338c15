#include "profkit/model/slowest.h"

#include "profkit/model/focus.h"

void pk_slowest_cleanup(struct pk_slowest *slowest) {
  free(slowest->calls.data);
  PK_FOR_EACH (heap, slowest->heaps)
    pk_slowest_heap_cleanup(heap);
  free(slowest->heaps.data);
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
  uint32_t group =
      profile->details & PK_KEEP_SLOWEST_BY_FUNCTION ? pk_node_function(profile, node) : 0;
  PK_GROW_TO(slowest->heaps, group);
  struct pk_slowest_heap *heap = &slowest->heaps.data[group];
  bool is_full = heap->size >= slowest->limit;
  if ((is_full && call.duration <= heap->data[0].key) ||
      (slowest->focus && !passes_focus(profile, node)))
    return;
  call.function = pk_node_function(profile, node);
  if (!is_full) {
    PK_RESERVE(*heap, 1);
    pk_heap_push(heap->data, heap->size++, (struct pk_keyed){call.duration, slowest->calls.size});
    PK_PUSH(slowest->calls, call);
    return;
  }
  uint64_t place = heap->data[0].value;
  slowest->calls.data[place] = call;
  pk_heap_replace_top(heap->data, heap->size, (struct pk_keyed){call.duration, place});
}

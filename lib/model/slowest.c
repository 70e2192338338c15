#include "profkit/model/slowest.h"

#include "profkit/model/focus.h"

void pk_slowest_cleanup(struct pk_slowest *slowest) {
  free(slowest->calls.data);
  PK_FOR_EACH (heap, slowest->heaps)
    pk_slowest_heap_cleanup(heap);
  free(slowest->heaps.data);
  pk_idmap_cleanup(&slowest->paths);
  pk_id_vector_cleanup(&slowest->node_paths);
}

// Threads share the number of a path.
static uint32_t number_path(struct pk_profile *profile, uint32_t node) {
  struct pk_id_vector *numbers = &profile->slowest.node_paths;
  for (uint32_t next = (uint32_t)numbers->size; next <= node; next++) {
    uint32_t parent = pk_calltree_parent(&profile->tree, next);
    uint64_t key = pk_pair(parent == PK_NO_ID ? 0 : numbers->data[parent] + 1,
                           pk_node_function(profile, next));
    PK_PUSH(*numbers, pk_idmap_intern(&profile->slowest.paths, key));
  }
  return numbers->data[node];
}

static uint32_t find_group(struct pk_profile *profile, uint32_t node) {
  const struct pk_focus *focus = profile->slowest.focus;
  if (focus && pk_focus_changes_stacks(focus))
    return number_path(profile, node);
  bool is_by_function =
      profile->details & PK_KEEP_SLOWEST_BY_FUNCTION || (focus && focus->patterns[PK_PICK]);
  return is_by_function ? pk_node_function(profile, node) : 0;
}

void pk_slowest_offer(struct pk_profile *profile, uint32_t node, struct pk_single_call call) {
  struct pk_slowest *slowest = &profile->slowest;
  uint32_t group = find_group(profile, node);
  PK_GROW_TO(slowest->heaps, group);
  struct pk_slowest_heap *heap = &slowest->heaps.data[group];
  bool is_full = heap->size >= slowest->limit;
  if (is_full && call.duration <= heap->data[0].key)
    return;
  call.node = node;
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

void pk_slowest_settle(struct pk_profile *profile) {
  PK_AUTO(pk_slowest) all = profile->slowest;
  profile->slowest = (struct pk_slowest){all.limit};
  PK_FOR_EACH (call, all.calls)
    if (call->node != PK_NO_ID && pk_focus_picks(all.focus, call->function))
      pk_slowest_offer(profile, call->node, *call);
}

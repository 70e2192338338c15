#include "profkit/model/rewrite.h"

static uint32_t map_location(struct pk_profile *profile, uint32_t id, const uint32_t *functions) {
  if (!functions || id == PK_NO_ID)
    return id;
  struct pk_location location = pk_profile_location(profile, id);
  location.file = pk_location_file(profile, location);
  location.function = functions[location.function];
  return pk_profile_add_location(profile, location);
}

// Gives each old node's new one, which is a root's parent if it dissolved with all above it.
static uint32_t *rebuild_tree(struct pk_profile *profile, const uint8_t *fates,
                              const uint32_t *functions, const struct pk_remap *root_sets) {
  PK_AUTO(pk_calltree) old = profile->tree;
  profile->tree = (struct pk_calltree){0};
  profile->path_hashes.size = 0;
  uint32_t *copies = PK_NEW(uint32_t, pk_calltree_size(&old));
  for (uint32_t node = 0; node < pk_calltree_size(&old); node++) {
    uint32_t parent = pk_calltree_parent(&old, node);
    if (parent == PK_NO_ID) {
      uint32_t set = pk_calltree_root_set(&old, node);
      parent = pk_root_path(root_sets ? pk_remap_get(root_sets, set) : set).node;
    } else {
      parent = copies[parent];
    }
    if (fates && fates[node] & PK_NODE_DISSOLVES)
      copies[node] = parent;
    else
      copies[node] = pk_profile_child(
          profile, parent, map_location(profile, pk_calltree_name(&old, node), functions));
  }
  return copies;
}

static void move_values(struct pk_value_column *column, const uint8_t *fates,
                        const uint32_t *copies) {
  PK_AUTO(pk_u64_vector) old = column->self;
  column->self = (struct pk_u64_vector){0};
  unsigned loss = strcmp(column->name, PK_CALLS) == 0 ? PK_NODE_DISSOLVES : PK_NODE_LOSES_SELF;
  for (uint32_t node = 0; node < old.size; node++)
    if (!pk_is_root_parent(copies[node]) && !(fates && fates[node] & loss))
      pk_add_value_at(&column->self, copies[node], old.data[node]);
}

// The calls of a node that stays only for what lies below it do not count among the durations.
static void move_durations(struct pk_profile *profile, const uint8_t *fates,
                           const uint32_t *copies) {
  struct pk_id_vector *nodes = &profile->duration_nodes;
  while (nodes->size < profile->durations.by_key.size) {
    uint32_t key = (uint32_t)nodes->size;
    PK_PUSH(*nodes, key);
  }
  PK_FOR_EACH (node, *nodes)
    if (*node != PK_NO_ID)
      *node = fates && fates[*node] ? PK_NO_ID : copies[*node];
  PK_FOR_EACH (call, profile->slowest.calls)
    if (call->node != PK_NO_ID)
      call->node = fates && fates[call->node] ? PK_NO_ID : copies[call->node];
}

bool pk_is_call_of_own_part(const struct pk_profile *profile, const uint32_t *functions,
                            uint32_t caller, uint32_t callee) {
  if (caller == callee || functions[caller] != functions[callee])
    return false;
  struct pk_str name = pk_function_name(profile->functions, callee);
  return pk_str_contains(name, PK_STR("part.")) || pk_str_contains(name, PK_STR(".cold"));
}

static void move_arcs(struct pk_profile *profile, const uint32_t *functions) {
  size_t count = profile->arcs.size;
  PK_AUTO_FREE struct pk_recorded_arc *old = profile->arcs.data;
  PK_AUTO_FREE uint32_t *copies = PK_NEW(uint32_t, count);
  memset(&profile->arcs, 0, sizeof profile->arcs);
  pk_idmap_cleanup(&profile->arc_ids);
  profile->arc_ids = (struct pk_idmap){0};
  for (size_t i = 0; i < count; i++) {
    uint32_t callee = old[i].callee;
    uint32_t caller =
        old[i].caller == PK_NO_ID ? callee : pk_profile_location(profile, old[i].caller).function;
    struct pk_recorded_arc arc = {map_location(profile, old[i].caller, functions),
                                  functions[callee], old[i].calls, old[i].run};
    bool is_inner = pk_is_call_of_own_part(profile, functions, caller, callee);
    copies[i] = is_inner ? PK_NO_ID : pk_profile_add_arc(profile, arc);
  }
  PK_FOR_EACH (column, profile->columns) {
    PK_AUTO(pk_u64_vector) totals = column->arc_totals;
    column->arc_totals = (struct pk_u64_vector){0};
    for (size_t i = 0; i < totals.size; i++)
      if (copies[i] != PK_NO_ID)
        pk_add_value_at(&column->arc_totals, copies[i], totals.data[i]);
  }
}

static void move_nodes(struct pk_profile *profile, const uint8_t *fates, const uint32_t *functions,
                       const struct pk_remap *root_sets) {
  PK_AUTO_FREE uint32_t *copies = rebuild_tree(profile, fates, functions, root_sets);
  PK_FOR_EACH (column, profile->columns)
    move_values(column, fates, copies);
  move_durations(profile, fates, copies);
}

void pk_profile_rewrite(struct pk_profile *profile, const uint8_t *fates,
                        const uint32_t *functions) {
  move_nodes(profile, fates, functions, NULL);
  if (!functions)
    return;
  move_arcs(profile, functions);
  PK_FOR_EACH (call, profile->slowest.calls)
    call->function = functions[call->function];
  PK_FOR_EACH (saved, profile->saved_latencies)
    saved->function = functions[saved->function];
}

void pk_profile_prune(struct pk_profile *profile) {
  uint32_t count = (uint32_t)pk_calltree_size(&profile->tree);
  PK_AUTO_FREE uint8_t *fates = PK_NEW(uint8_t, count);
  memset(fates, PK_NODE_DISSOLVES, count);
  PK_FOR_EACH (column, profile->columns)
    for (uint32_t node = 0; node < column->self.size; node++)
      if (column->self.data[node])
        fates[node] = 0;
  for (uint32_t node = count; node--;) {
    uint32_t parent = pk_calltree_parent(&profile->tree, node);
    if (parent != PK_NO_ID)
      fates[parent] &= fates[node];
  }
  if (memchr(fates, PK_NODE_DISSOLVES, count))
    pk_profile_rewrite(profile, fates, NULL);
}

void pk_profile_drop_optional_inlining(struct pk_profile *profile) {
  if (!profile->has_optional_inlining)
    return;
  uint32_t count = (uint32_t)pk_calltree_size(&profile->tree);
  PK_AUTO_FREE uint8_t *fates = PK_NEW(uint8_t, count);
  for (uint32_t node = 0; node < count; node++)
    if (pk_profile_location(profile, pk_calltree_name(&profile->tree, node)).is_inlined)
      fates[node] = PK_NODE_DISSOLVES;
  pk_profile_rewrite(profile, fates, NULL);
}

void pk_profile_recount_threads(struct pk_profile *profile) {
  if (!(profile->details & PK_RECOUNT_THREADS))
    return;
  bool stay_apart = profile->details & PK_KEEP_THREADS;
  size_t known = profile->threads.keys.size;
  if (stay_apart || known <= PK_RECOUNT_LIMIT) {
    profile->details &= ~(unsigned)PK_RECOUNT_THREADS;
    if (!known)
      return;
    pk_idmap_cleanup(&profile->threads);
    profile->threads = (struct pk_idmap){0};
    profile->provenance.thread_count = 0;
  }
  PK_AUTO(pk_remap) root_sets = {0};
  for (uint32_t node = 0; node < pk_calltree_size(&profile->tree); node++) {
    if (pk_calltree_parent(&profile->tree, node) != PK_NO_ID)
      continue;
    uint32_t set = pk_calltree_root_set(&profile->tree, node);
    pk_remap_set(&root_sets, set, ~pk_profile_add_labels(profile, pk_profile_labels(profile, set)));
  }
  if (!stay_apart)
    move_nodes(profile, NULL, NULL, &root_sets);
}

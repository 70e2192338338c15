#include "place_tree.h"

#include "profkit/support/io/pipeline.h"
#include "shared.h"

enum { MOST_NODES = 2 << 20, PLACES_PER_JOB = 1024, PREFETCH_DISTANCE = 16 };

static void forget_stacks(struct pk_perf_place_tree *tree) {
  pk_calltree_cleanup(&tree->stacks);
  tree->stacks = (struct pk_calltree){0};
  PK_FOR_EACH (weights, tree->weights)
    pk_u64_vector_cleanup(weights);
  tree->weights.size = 0;
}

void pk_perf_place_tree_cleanup(struct pk_perf_place_tree *tree) {
  forget_stacks(tree);
  pk_perf_places_cleanup(&tree->places);
  free(tree->weights.data);
  free(tree->names.data);
  pk_id_vector_cleanup(&tree->locations);
  pk_u64_vector_cleanup(&tree->frame_hashes);
  for (size_t i = 0; i < PK_PERF_SLOTS; i++) {
    pk_u64_vector_cleanup(&tree->slot_hashes[i]);
    pk_id_vector_cleanup(&tree->slot_nodes[i]);
  }
}

// Gives the frames the tree's numbers, and finds where in its table each belongs, so that the table
// can be fetched ahead.
static void prepare_frames(struct pk_perf_place_tree *tree, struct pk_perf_batch *batch,
                           const uint32_t *ids) {
  tree->frame_hashes.size = 0;
  PK_GROW_TO(tree->frame_hashes, batch->frames.size + PREFETCH_DISTANCE);
  size_t frame = 0;
  PK_FOR_EACH (entry, batch->entries) {
    struct pk_u64_vector *path = &tree->slot_hashes[pk_perf_slot_of(entry->tid)];
    path->size = entry->shared ? entry->shared + 1 : 0;
    if (!entry->shared) {
      struct pk_perf_task task = {entry->pid, entry->tid,
                                  pk_str_of(entry->command ? entry->command : "")};
      entry->root = pk_perf_add_task(tree->namer->profile, task);
      PK_PUSH(*path, pk_root_path(~entry->root).hash);
    }
    for (size_t end = frame + entry->added; frame < end; frame++) {
      batch->frames.data[frame] = ids[batch->frames.data[frame]];
      uint64_t hash = pk_path_hash_push(PK_LAST(*path), batch->frames.data[frame]);
      tree->frame_hashes.data[frame] = hash;
      PK_PUSH(*path, hash);
    }
  }
}

static void add_entries(struct pk_perf_place_tree *tree, const struct pk_perf_batch *batch) {
  size_t frame = 0;
  PK_FOR_EACH (entry, batch->entries) {
    struct pk_id_vector *path = &tree->slot_nodes[pk_perf_slot_of(entry->tid)];
    path->size = entry->shared ? entry->shared + 1 : 0;
    if (!entry->shared)
      PK_PUSH(*path, entry->root);
    for (size_t end = frame + entry->added; frame < end; frame++) {
      pk_calltree_prefetch(&tree->stacks, tree->frame_hashes.data[frame + PREFETCH_DISTANCE]);
      uint32_t place = batch->frames.data[frame];
      struct pk_path parent = {pk_path_hash_pop(tree->frame_hashes.data[frame], place),
                               PK_LAST(*path)};
      PK_PUSH(*path, pk_calltree_child(&tree->stacks, parent, place).node);
    }
    PK_GROW_TO(tree->weights, entry->column);
    pk_add_value_at(&tree->weights.data[entry->column], PK_LAST(*path), entry->weight);
    if (entry->is_cut && entry->column == tree->chosen_column)
      tree->cut_weight = pk_add_capped(tree->cut_weight, entry->weight);
  }
}

struct pk_error *pk_perf_place_tree_add(struct pk_perf_place_tree *tree,
                                        struct pk_perf_batch *batch, struct pk_id_vector *ids) {
  while (ids->size < batch->places.list.size) {
    uint32_t id = pk_perf_number_place(&tree->places, batch->places.list.data[ids->size]);
    PK_PUSH(*ids, id);
  }
  prepare_frames(tree, batch, ids->data);
  add_entries(tree, batch);
  return pk_calltree_size(&tree->stacks) < MOST_NODES ? NULL : pk_perf_place_tree_move(tree);
}

// The places that have no name yet, by module and offset, since neighbours share debug information.
struct naming {
  struct pk_perf_place_tree *tree;
  struct pk_id_vector order;
};

static void naming_cleanup(struct naming *naming) { pk_id_vector_cleanup(&naming->order); }

static uint64_t offset_key(uint32_t place, const void *places) {
  return ((const struct pk_perf_place *)places)[place].offset;
}

static uint64_t module_key(uint32_t place, const void *places) {
  return ((const struct pk_perf_place *)places)[place].module;
}

static size_t end_of_job(const struct naming *naming, const struct pk_job *job) {
  return PK_MIN((job->index + 1) * PLACES_PER_JOB, naming->order.size);
}

static struct pk_error *prepare_names(void *context, struct pk_job *job) {
  const struct naming *naming = context;
  for (size_t i = job->index * PLACES_PER_JOB; i < end_of_job(naming, job); i++)
    pk_perf_namer_prepare(naming->tree->namer,
                          naming->tree->places.list.data[naming->order.data[i]]);
  return NULL;
}

static struct pk_error *add_names(void *context, struct pk_job *job) {
  const struct naming *naming = context;
  struct pk_perf_place_tree *tree = naming->tree;
  for (size_t i = job->index * PLACES_PER_JOB; i < end_of_job(naming, job); i++) {
    uint32_t place = naming->order.data[i], begin = (uint32_t)tree->locations.size;
    bool is_named =
        pk_perf_name_place(tree->namer, tree->places.list.data[place], &tree->locations);
    tree->names.data[place] =
        (struct pk_perf_named_place){begin, (uint32_t)tree->locations.size, is_named};
  }
  return NULL;
}

static struct pk_error *name_new_places(struct pk_perf_place_tree *tree) {
  PK_AUTO(naming) naming = {tree};
  while (tree->names.size < tree->places.list.size) {
    PK_PUSH(naming.order, (uint32_t)tree->names.size);
    PK_PUSH(tree->names, (struct pk_perf_named_place){0});
  }
  pk_sort_ids_by_key(naming.order.data, naming.order.size, offset_key, tree->places.list.data);
  pk_sort_ids_by_key(naming.order.data, naming.order.size, module_key, tree->places.list.data);
  return pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{prepare_names, PK_IN_PARALLEL}, {add_names, PK_IN_ORDER}},
      .context = &naming,
      .job_count = (naming.order.size + PLACES_PER_JOB - 1) / PLACES_PER_JOB,
      .threads = tree->threads,
  });
}

static void move_weights(struct pk_perf_place_tree *tree, uint32_t node, uint32_t moved,
                         bool is_rootless) {
  uint32_t place = pk_calltree_name(&tree->stacks, node);
  for (uint32_t column = 0; column < tree->weights.size; column++) {
    uint64_t weight = pk_value_at(&tree->weights.data[column], node);
    if (weight)
      pk_profile_add(tree->namer->profile, moved, column, weight);
    if (!weight || column != tree->chosen_column)
      continue;
    pk_perf_namer_count(tree->namer, tree->places.list.data[place],
                        tree->names.data[place].is_named, weight);
    tree->rootless_weight = pk_add_capped(tree->rootless_weight, is_rootless ? weight : 0);
  }
}

struct pk_error *pk_perf_place_tree_move(struct pk_perf_place_tree *tree) {
  PK_TRY(name_new_places(tree));
  const struct pk_calltree *stacks = &tree->stacks;
  PK_AUTO_FREE uint32_t *moved = PK_NEW(uint32_t, pk_calltree_size(stacks));
  PK_AUTO_FREE bool *starts_in_junk = PK_NEW(bool, pk_calltree_size(stacks));
  for (uint32_t node = 0; node < pk_calltree_size(stacks); node++) {
    uint32_t parent = pk_calltree_parent(stacks, node), place = pk_calltree_name(stacks, node);
    bool is_root = parent == PK_NO_ID;
    moved[node] = is_root ? ~pk_calltree_root_set(stacks, node) : moved[parent];
    for (uint32_t at = tree->names.data[place].begin; at < tree->names.data[place].end; at++)
      moved[node] = pk_profile_child(tree->namer->profile, moved[node], tree->locations.data[at]);
    starts_in_junk[node] = is_root ? tree->places.list.data[place].module == PK_PERF_NO_USER_MAP
                                   : starts_in_junk[parent];
    move_weights(tree, node, moved[node], is_root || starts_in_junk[node]);
  }
  forget_stacks(tree);
  return NULL;
}

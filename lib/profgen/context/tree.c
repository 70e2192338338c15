#include "tree.h"

#include "profkit/sprof/summary.h"

struct pk_context_tree pk_context_tree_start(const struct pk_sprof_names *names) {
  struct pk_context_tree tree = {.names = names};
  PK_GROW_TO(tree.nodes, PK_ROOT_CONTEXT);
  return tree;
}

void pk_context_tree_cleanup(struct pk_context_tree *tree) {
  PK_FOR_EACH (node, tree->nodes)
    free(node->frame);
  free(tree->nodes.data);
  pk_idmap_cleanup(&tree->locations);
  pk_idmap_cleanup(&tree->callees);
  pk_idmap_cleanup(&tree->slots);
  pk_id_vector_cleanup(&tree->occupants);
  pk_u64_vector_cleanup(&tree->hashes);
  pk_u64_vector_cleanup(&tree->last_calls);
  pk_id_vector_cleanup(&tree->last_nodes);
}

uint32_t pk_context_find(const struct pk_context_tree *tree, uint32_t parent, uint64_t location,
                         uint32_t name) {
  // No key holds PK_NO_ID, so one miss makes the later lookups miss too.
  uint32_t callee =
      pk_idmap_find(&tree->callees, pk_pair(name, pk_idmap_find(&tree->locations, location)));
  uint32_t slot = pk_idmap_find(&tree->slots, pk_pair(parent, callee));
  return slot == PK_NO_ID ? 0 : tree->occupants.data[slot];
}

static uint32_t add_slot(struct pk_context_tree *tree, uint32_t parent, uint64_t location,
                         uint32_t name) {
  uint32_t callee = pk_idmap_intern(&tree->callees, pk_call_site(tree, name, location));
  uint32_t slot = pk_idmap_intern(&tree->slots, pk_pair(parent, callee));
  PK_GROW_TO(tree->occupants, slot);
  return slot;
}

static void occupy(struct pk_context_tree *tree, uint32_t slot, uint32_t node, uint64_t location) {
  uint32_t parent = (uint32_t)(tree->slots.keys.data[slot] >> 32);
  struct pk_context *nodes = tree->nodes.data, *child = &nodes[node];
  child->parent = parent;
  child->location = location;
  child->slot = slot;
  child->previous_sibling = 0;
  child->next_sibling = nodes[parent].first_child;
  if (child->next_sibling)
    nodes[child->next_sibling].previous_sibling = node;
  nodes[parent].first_child = node;
  tree->occupants.data[slot] = node;
}

void pk_context_attach(struct pk_context_tree *tree, uint32_t node, uint32_t parent,
                       uint64_t location) {
  occupy(tree, add_slot(tree, parent, location, tree->nodes.data[node].name), node, location);
}

void pk_context_detach(struct pk_context_tree *tree, uint32_t node) {
  struct pk_context *nodes = tree->nodes.data, *child = &nodes[node];
  if (child->previous_sibling)
    nodes[child->previous_sibling].next_sibling = child->next_sibling;
  else
    nodes[child->parent].first_child = child->next_sibling;
  if (child->next_sibling)
    nodes[child->next_sibling].previous_sibling = child->previous_sibling;
  tree->occupants.data[child->slot] = 0;
  tree->last_calls.size = 0;
}

uint32_t pk_context_child(struct pk_context_tree *tree, uint32_t parent, uint64_t location,
                          uint32_t name) {
  uint32_t slot = add_slot(tree, parent, location, name);
  if (!tree->occupants.data[slot]) {
    PK_PUSH(tree->nodes, (struct pk_context){.name = name});
    occupy(tree, slot, (uint32_t)tree->nodes.size - 1, location);
  }
  return tree->occupants.data[slot];
}

// The child that the last of the first `depth` calls in `last_calls` leads to.
static uint32_t descend(struct pk_context_tree *tree, size_t depth, uint32_t name) {
  if (!depth)
    return pk_context_child(tree, PK_ROOT_CONTEXT, 0, name);
  uint64_t location = tree->locations.keys.data[(uint32_t)tree->last_calls.data[depth - 1]];
  return pk_context_child(tree, tree->last_nodes.data[depth - 1], location, name);
}

uint32_t pk_context_path(struct pk_context_tree *tree, const struct pk_u64_vector *calls,
                         uint32_t leaf_name) {
  size_t depth = 0, most = PK_MIN(calls->size, tree->last_calls.size);
  while (depth < most && calls->data[depth] == tree->last_calls.data[depth])
    depth++;
  tree->last_calls.size = tree->last_nodes.size = depth;
  for (; depth < calls->size; depth++) {
    uint32_t node = descend(tree, depth, (uint32_t)(calls->data[depth] >> 32));
    PK_PUSH(tree->last_calls, calls->data[depth]);
    PK_PUSH(tree->last_nodes, node);
  }
  return descend(tree, depth, leaf_name);
}

uint64_t pk_context_name_hash(struct pk_context_tree *tree, uint32_t name) {
  PK_GROW_TO(tree->hashes, name);
  if (!tree->hashes.data[name])
    tree->hashes.data[name] = pk_sprof_hash(tree->names, name);
  return tree->hashes.data[name];
}

uint64_t pk_context_sibling_rank(struct pk_context_tree *tree, uint32_t node) {
  const struct pk_context *context = &tree->nodes.data[node];
  uint64_t location =
      pk_pair(pk_sprof_discriminator(context->location), pk_sprof_line(context->location));
  return pk_context_name_hash(tree, context->name) + 33 * location;
}

void pk_context_list_children(struct pk_context_tree *tree, uint32_t parent,
                              struct pk_id_vector *list) {
  uint32_t first = tree->nodes.data[parent].first_child;
  if (first && !tree->nodes.data[first].next_sibling) {
    PK_PUSH(*list, first);
    return;
  }
  PK_AUTO_VECTOR(struct pk_keyed) children = {0};
  PK_FOR_EACH_CHILD_CONTEXT (child, tree, parent)
    PK_PUSH(children, (struct pk_keyed){pk_context_sibling_rank(tree, child), child});
  pk_sort_keyed(children.data, children.size);
  PK_FOR_EACH (child, children)
    PK_PUSH(*list, (uint32_t)child->value);
}

// A frame has room for the next power of two of its span, and at least this many entries.
enum { SMALLEST_FRAME = 4 };

struct pk_sprof_entry *pk_context_frame(struct pk_context_tree *tree, uint32_t node) {
  struct pk_context *context = &tree->nodes.data[node];
  if (!context->frame) {
    context->frame = PK_NEW(struct pk_sprof_entry, SMALLEST_FRAME);
    *context->frame = (struct pk_sprof_entry){.name = context->name, .span = PK_SPROF_FRAME_SIZE};
  }
  return context->frame;
}

// Where a line or callee stands in the frame, or would be inserted.
static uint32_t locate(const struct pk_sprof_entry *frame, uint64_t key, uint32_t name) {
  uint32_t low = PK_SPROF_FRAME_SIZE, high = frame->span;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (frame[middle].key < key || (frame[middle].key == key && frame[middle].name < name))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static bool holds(const struct pk_sprof_entry *frame, uint32_t at, uint64_t key, uint32_t name) {
  return at < frame->span && frame[at].key == key && frame[at].name == name;
}

static struct pk_sprof_entry *add_entry(struct pk_context_tree *tree, uint32_t node, uint64_t key,
                                        uint32_t name) {
  struct pk_sprof_entry *frame = pk_context_frame(tree, node);
  uint32_t at = locate(frame, key, name), span = frame->span;
  if (holds(frame, at, key, name))
    return frame + at;
  if (span >= SMALLEST_FRAME && !(span & (span - 1)))
    frame = tree->nodes.data[node].frame = pk_realloc(frame, 2 * (size_t)span, sizeof *frame);
  memmove(frame + at + 1, frame + at, (span - at) * sizeof *frame);
  frame[at] = (struct pk_sprof_entry){.key = key, .name = name, .span = 1};
  frame->span++;
  return frame + at;
}

struct pk_sprof_entry *pk_context_line(struct pk_context_tree *tree, uint32_t node,
                                       uint64_t location) {
  return add_entry(tree, node, location, 0);
}

void pk_context_add_samples(struct pk_context_tree *tree, uint32_t node, uint64_t location,
                            uint64_t count) {
  pk_count_up(&pk_context_line(tree, node, location)->count, count);
  pk_count_up(&pk_context_frame(tree, node)->count, count);
}

void pk_context_add_callee(struct pk_context_tree *tree, uint32_t node, uint64_t location,
                           uint32_t callee, uint64_t count) {
  pk_context_line(tree, node, location);
  pk_count_up(&add_entry(tree, node, location | PK_SPROF_CALLEE, callee)->count, count);
}

void pk_context_add_frame(struct pk_context_tree *tree, uint32_t node,
                          const struct pk_sprof_entry *frame) {
  struct pk_sprof_entry *sum = pk_context_frame(tree, node);
  pk_count_up(&sum->count, frame->count);
  pk_count_up(&PK_SPROF_DETAILS(sum).head, PK_SPROF_DETAILS(frame).head);
  if (!PK_SPROF_DETAILS(sum).checksum)
    PK_SPROF_DETAILS(sum).checksum = PK_SPROF_DETAILS(frame).checksum;
  PK_SPROF_FOR_EACH (entry, frame)
    if (entry->span == 1)
      pk_count_up(&add_entry(tree, node, entry->key, entry->name)->count, entry->count);
}

void pk_context_drop_frame(struct pk_context_tree *tree, uint32_t node) {
  free(tree->nodes.data[node].frame);
  tree->nodes.data[node].frame = NULL;
}

void pk_context_raise_call_lines(struct pk_context_tree *tree, uint32_t node) {
  struct pk_sprof_entry *frame = pk_context_frame(tree, node), *line = NULL;
  uint64_t calls = 0;
  PK_SPROF_FOR_EACH (entry, frame) {
    if (pk_sprof_kind(entry) == PK_SPROF_BODY) {
      line = entry;
      calls = 0;
    } else {
      pk_count_up(&calls, entry->count);
      line->count = PK_MAX(line->count, calls);
    }
  }
}

uint64_t pk_context_weight(const struct pk_context_tree *tree, uint32_t node) {
  const struct pk_context *callee = &tree->nodes.data[node];
  const struct pk_sprof_entry *caller = tree->nodes.data[callee->parent].frame;
  if (!callee->frame || !caller)
    return 0;
  uint64_t key = callee->location | PK_SPROF_CALLEE;
  uint32_t at = locate(caller, key, callee->name);
  uint64_t calls = holds(caller, at, key, callee->name) ? caller[at].count : 0;
  uint64_t entries = pk_sprof_estimate_entries(callee->frame, true);
  return PK_MAX(calls, entries);
}

void pk_context_tree_take(struct pk_context_tree *tree, struct pk_sprof *profile) {
  PK_AUTO(pk_sprof_frames) frames = pk_sprof_rank(profile);
  PK_FOR_EACH (frame, frames) {
    uint32_t node = PK_ROOT_CONTEXT;
    uint64_t location = 0;
    struct pk_sprof_context context = pk_sprof_context(tree->names, (uint32_t)(*frame)->key);
    PK_FOR_EACH (call, context) {
      node = pk_context_child(tree, node, location, call->name);
      location = pk_sprof_location(call->line, call->discriminator);
    }
    pk_context_add_frame(tree, node, *frame);
    PK_SPROF_DETAILS(pk_context_frame(tree, node)).attributes = PK_SPROF_DETAILS(*frame).attributes;
    pk_sprof_free_frame(profile, *frame);
  }
  profile->by_key.size = 0;
  pk_sprof_clear_frames(profile);
}

PK_DEFINE_VECTOR(call_path, struct pk_sprof_call)

static void give_subtree(struct pk_context_tree *tree, uint32_t node, struct call_path *path,
                         struct pk_sprof *profile) {
  struct pk_context *context = &tree->nodes.data[node];
  if (path->size) {
    PK_LAST(*path).line = pk_sprof_line(context->location);
    PK_LAST(*path).discriminator = pk_sprof_discriminator(context->location);
  }
  PK_PUSH(*path, (struct pk_sprof_call){.name = context->name});
  if (context->frame) {
    uint32_t key = pk_sprof_intern_context(tree->names, path->data, path->size);
    context->frame->key = key;
    PK_GROW_TO(profile->by_key, key);
    profile->by_key.data[key] = context->frame;
    context->frame = NULL;
  }
  PK_FOR_EACH_CHILD_CONTEXT (child, tree, node)
    give_subtree(tree, child, path, profile);
  path->size--;
}

void pk_context_tree_give(struct pk_context_tree *tree, struct pk_sprof *profile) {
  PK_AUTO(call_path) path = {0};
  PK_FOR_EACH_CHILD_CONTEXT (child, tree, PK_ROOT_CONTEXT)
    give_subtree(tree, child, &path, profile);
}

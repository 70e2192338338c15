#include "preinliner.h"

#include "call_order.h"
#include "candidates.h"

struct context_state {
  uint32_t heir; // the node that took over its frame, or 0
  uint32_t next; // of the same name, or 0
  bool is_inlined;
};

struct preinliner {
  struct pk_context_tree *tree;
  struct pk_code_sizes *sizes;
  struct pk_hotness_scale scale;
  const struct pk_preinliner_options *options;
  struct context_state *states; // by node
  struct pk_inline_candidates candidates;
  struct pk_id_vector callees;
};

static void preinliner_cleanup(struct preinliner *preinliner) {
  free(preinliner->states);
  pk_inline_candidates_cleanup(&preinliner->candidates);
  pk_id_vector_cleanup(&preinliner->callees);
}

static void merge_frame(struct preinliner *preinliner, uint32_t from, uint32_t into) {
  struct pk_context *nodes = preinliner->tree->nodes.data;
  if (!nodes[from].frame)
    return;
  if (!nodes[into].frame) {
    nodes[into].frame = nodes[from].frame;
    nodes[from].frame = NULL;
    preinliner->states[from].heir = into;
    return;
  }
  pk_context_add_frame(preinliner->tree, into, nodes[from].frame);
  PK_SPROF_DETAILS(nodes[into].frame).attributes |=
      PK_SPROF_DETAILS(nodes[from].frame).attributes & PK_SPROF_SHOULD_BE_INLINED;
  pk_context_drop_frame(preinliner->tree, from);
}

// When a recursive context moves up, llvm-profgen loses the child that lands in its old place. Once
// recursion is compressed that child has only a head count, which is left out here as well, for
// equal results. A child with samples is kept.
static void drop_repeated_call(struct preinliner *preinliner, uint32_t node, uint32_t promoted) {
  const struct pk_context *nodes = preinliner->tree->nodes.data;
  if (nodes[node].name == nodes[promoted].name &&
      nodes[node].location == nodes[promoted].location && nodes[node].frame &&
      !nodes[node].frame->count)
    pk_context_drop_frame(preinliner->tree, node);
}

// Puts a detached subtree below `parent`, adding it to what is there.
static void graft(struct preinliner *preinliner, uint32_t node, uint32_t parent, uint64_t location,
                  uint32_t promoted) {
  struct pk_context_tree *tree = preinliner->tree;
  const struct pk_context *nodes = tree->nodes.data;
  uint32_t existing = pk_context_find(tree, parent, location, nodes[node].name);
  if (!existing) {
    pk_context_attach(tree, node, parent, location);
    return;
  }
  merge_frame(preinliner, node, existing);
  for (uint32_t child; (child = nodes[node].first_child);) {
    pk_context_detach(tree, child);
    if (existing == nodes[promoted].parent)
      drop_repeated_call(preinliner, child, promoted);
    graft(preinliner, child, existing, nodes[child].location, promoted);
  }
}

static void promote(struct preinliner *preinliner, uint32_t node) {
  while (preinliner->states[node].heir)
    node = preinliner->states[node].heir;
  const struct pk_context *context = &preinliner->tree->nodes.data[node];
  if (!context->frame || context->parent == PK_ROOT_CONTEXT || preinliner->states[node].is_inlined)
    return;
  pk_context_detach(preinliner->tree, node);
  graft(preinliner, node, PK_ROOT_CONTEXT, 0, node);
}

static uint32_t measure(struct preinliner *preinliner, uint32_t node) {
  if (preinliner->sizes)
    return pk_code_sizes_find(preinliner->sizes, preinliner->tree, node);
  return (uint32_t)pk_sprof_count_children(preinliner->tree->nodes.data[node].frame, PK_SPROF_BODY);
}

static void queue_callees(struct preinliner *preinliner, uint32_t caller) {
  struct pk_context_tree *tree = preinliner->tree;
  preinliner->callees.size = 0;
  pk_context_list_children(tree, caller, &preinliner->callees);
  PK_FOR_EACH (callee, preinliner->callees) {
    if (!tree->nodes.data[*callee].frame)
      continue;
    struct pk_inline_candidate candidate = {
        .context = *callee,
        .size = measure(preinliner, *callee),
        .weight = pk_context_weight(tree, *callee),
        .name_hash = pk_context_name_hash(tree, tree->nodes.data[*callee].name),
    };
    pk_push_candidate(&preinliner->candidates, candidate);
  }
}

static bool should_inline(const struct preinliner *preinliner, struct pk_inline_candidate callee) {
  const struct pk_preinliner_options *options = preinliner->options;
  const struct pk_sprof_entry *frame = preinliner->tree->nodes.data[callee.context].frame;
  bool was_inlined = PK_SPROF_DETAILS(frame).attributes & PK_SPROF_WAS_INLINED;
  if (options->replays)
    return was_inlined;
  struct pk_hotness_scale scale = preinliner->scale;
  if (callee.weight <= scale.cold)
    return callee.size < options->cold_threshold;
  double hotness = 1;
  if (callee.weight < scale.hottest)
    hotness = (double)(callee.weight - scale.cold) / (double)(scale.hottest - scale.cold);
  double exact =
      (double)options->hot_threshold * hotness * 100 + (double)options->cold_threshold + 1;
  uint64_t threshold = (uint64_t)PK_MIN(exact, UINT32_MAX);
  return callee.size < threshold * (was_inlined ? options->previous_inlining_multiplier : 1);
}

static void inline_into(struct preinliner *preinliner, uint32_t function) {
  const struct pk_preinliner_options *options = preinliner->options;
  uint64_t size = measure(preinliner, function);
  uint64_t limit = PK_MIN(size * options->growth_limit, options->max_limit);
  limit = PK_MAX(limit, options->min_limit);
  preinliner->candidates.size = 0;
  queue_callees(preinliner, function);
  while (preinliner->candidates.size && size < limit) {
    struct pk_inline_candidate callee = pk_pop_candidate(&preinliner->candidates);
    if (!should_inline(preinliner, callee))
      continue;
    preinliner->states[callee.context].is_inlined = true;
    PK_SPROF_DETAILS(pk_context_frame(preinliner->tree, callee.context)).attributes |=
        PK_SPROF_SHOULD_BE_INLINED;
    size += callee.size;
    queue_callees(preinliner, callee.context);
  }
}

// Links the contexts of each name, breadth first, and maps the name to the first. Of contexts that
// are added up, the first gives the attributes.
static struct pk_remap link_namesakes(struct preinliner *preinliner) {
  PK_AUTO(pk_id_vector) nodes = {0};
  PK_PUSH(nodes, PK_ROOT_CONTEXT);
  for (size_t i = 0; i < nodes.size; i++)
    pk_context_list_children(preinliner->tree, nodes.data[i], &nodes);
  struct pk_remap first_nodes = {0};
  for (size_t i = nodes.size - 1; i; i--) {
    uint32_t name = preinliner->tree->nodes.data[nodes.data[i]].name;
    uint32_t next = pk_remap_get(&first_nodes, name);
    preinliner->states[nodes.data[i]].next = next == PK_NO_ID ? 0 : next;
    pk_remap_set(&first_nodes, name, nodes.data[i]);
  }
  return first_nodes;
}

void pk_preinline(struct pk_context_tree *tree, struct pk_code_sizes *sizes,
                  struct pk_hotness_scale scale, const struct pk_preinliner_options *options) {
  PK_AUTO(preinliner) preinliner = {.tree = tree,
                                    .sizes = sizes,
                                    .scale = scale,
                                    .options = options,
                                    .states = PK_NEW(struct context_state, tree->nodes.size)};
  PK_AUTO(pk_remap) first_nodes = link_namesakes(&preinliner);
  PK_AUTO(pk_id_vector) order = pk_order_top_down(tree, scale.cold);
  PK_FOR_EACH (name, order) {
    for (uint32_t node = pk_remap_get(&first_nodes, *name); node;
         node = preinliner.states[node].next)
      promote(&preinliner, node);
    uint32_t function = pk_context_find(tree, PK_ROOT_CONTEXT, 0, *name);
    if (tree->nodes.data[function].frame)
      inline_into(&preinliner, function);
  }
}

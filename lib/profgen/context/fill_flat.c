#include "fill.h"

#include "profkit/sprof/summary.h"

struct flat_filler {
  struct pk_context_counters *counters;
  const struct pk_pseudo_probes *probes;
  struct pk_remap nodes;    // from a probed function to its node in the tree
  struct pk_id_set entered; // the functions in which a range starts
};

static void flat_filler_cleanup(struct flat_filler *filler) {
  pk_remap_cleanup(&filler->nodes);
  pk_id_set_cleanup(&filler->entered);
}

// A function that is inlined at an unknown call counts as a top-level one.
static uint32_t find_node(struct flat_filler *filler, uint32_t id) {
  uint32_t node = pk_remap_get(&filler->nodes, id);
  if (node != PK_NO_ID)
    return node;
  struct pk_context_tree *tree = &filler->counters->tree;
  const struct pk_probed_function *function = &filler->probes->functions.data[id];
  uint32_t parent = function->call_site ? find_node(filler, function->caller) : PK_ROOT_CONTEXT;
  node = pk_context_child(tree, parent, pk_sprof_location(function->call_site, 0), function->name);
  PK_SPROF_DETAILS(pk_context_frame(tree, node)).checksum = function->checksum;
  return pk_remap_set(&filler->nodes, id, node);
}

static void count_probe(struct flat_filler *filler, const struct pk_pseudo_probe *probe,
                        uint64_t count) {
  struct pk_context_tree *tree = &filler->counters->tree;
  uint32_t node = find_node(filler, probe->owner);
  pk_context_add_samples(tree, node, pk_probe_location(probe), count);
  if (probe->index == PK_ENTRY_PROBE && tree->nodes.data[node].parent == PK_ROOT_CONTEXT)
    pk_count_up(&PK_SPROF_DETAILS(pk_context_frame(tree, node)).head, count);
}

static void count_range(struct flat_filler *filler, const struct pk_span *range, uint64_t count) {
  pk_id_set_add(&filler->entered, pk_code_function_at(filler->counters->code, range->from));
  struct pk_probe_span found = pk_find_probes(filler->probes, range->from, range->to);
  PK_FOR_EACH (entry, found)
    count_probe(filler, &filler->probes->probes.data[entry->value], count);
}

static void count_branch(struct flat_filler *filler, const struct pk_span *branch, uint64_t count) {
  const struct pk_pseudo_probe *probe = pk_find_call_probe(filler->probes, branch->from);
  uint32_t callee = pk_code_callee_at(filler->counters->code, branch->to);
  if (probe && callee != PK_NO_ID)
    pk_context_add_callee(&filler->counters->tree, find_node(filler, probe->owner),
                          pk_sprof_location(probe->index, 0), callee, count);
}

// Appends the node's frame with its inlinees, and returns its total.
static uint64_t put_frame(const struct pk_context_counters *counters, uint32_t node, uint64_t key,
                          struct pk_sprof_entries *entries) {
  const struct pk_context *nodes = counters->tree.nodes.data;
  const struct pk_sprof_entry *frame = nodes[node].frame;
  size_t copy = entries->size;
  PK_APPEND(*entries, frame, frame->span);
  uint64_t total =
      counters->options->updates_totals ? pk_sprof_measure_blocks(frame).sum : frame->count;
  PK_FOR_EACH_CHILD_CONTEXT (child, &counters->tree, node)
    pk_count_up(&total,
                put_frame(counters, child, nodes[child].location | PK_SPROF_INLINEE, entries));
  entries->data[copy].key = key;
  entries->data[copy].count = total;
  pk_sprof_close_frame(entries, copy);
  return total;
}

void pk_write_flat_profile(struct pk_context_counters *counters, struct pk_sprof *profile) {
  PK_AUTO(pk_sprof_batch) batch = {profile->names, profile->traits};
  PK_FOR_EACH_CHILD_CONTEXT (node, &counters->tree, PK_ROOT_CONTEXT) {
    pk_context_raise_call_lines(&counters->tree, node);
    PK_PUSH(batch.functions, (struct pk_sprof_function){batch.entries.size, .is_disordered = true});
    put_frame(counters, node, counters->tree.nodes.data[node].name, &batch.entries);
  }
  pk_sprof_refold(profile, &batch);
}

void pk_fill_probe_profile(struct pk_context_counters *counters,
                           const struct pk_pseudo_probes *probes, struct pk_sprof *profile) {
  PK_AUTO(flat_filler) filler = {.counters = counters, .probes = probes};
  PK_FOR_EACH (count, counters->tally.counts) {
    const struct pk_span *span = pk_span_of(&counters->tally, count);
    (span->is_branch ? count_branch : count_range)(&filler, span, count->value);
  }
  PK_FOR_EACH (probe, probes->probes) {
    uint32_t function = pk_code_function_at(counters->code, probe->address);
    if (function != PK_NO_ID &&
        (counters->options->fills_all_functions || pk_id_set_has(&filler.entered, function)))
      count_probe(&filler, probe, 0);
  }
  pk_write_flat_profile(counters, profile);
}

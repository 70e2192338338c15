#include "fill.h"

#include "tail_calls.h"

// What a probed function has under the stack at hand.
struct placement {
  uint32_t stack_plus_one; // for which the rest holds
  uint32_t context;
  bool has_all_probes;
};

// What is needed of the address of a call or a jump.
struct call_facts {
  uint32_t function;
  uint32_t first_site, site_count;
  bool cuts_context; // the compiler could not find a context that leads through it
};

struct filler {
  struct pk_context_counters *counters;
  const struct pk_pseudo_probes *probes;
  struct pk_tail_calls *tail_calls;
  struct placement *placements; // by probed function
  struct pk_idmap call_addresses;
  PK_VECTOR(struct call_facts) calls; // by id in `call_addresses`
  struct pk_u64_vector sites;

  uint32_t stack;               // the one at hand
  struct pk_u64_vector callers; // its call sites
  struct pk_u64_vector path, jumps;
};

static void filler_cleanup(struct filler *filler) {
  pk_tail_calls_free(filler->tail_calls);
  free(filler->placements);
  pk_idmap_cleanup(&filler->call_addresses);
  free(filler->calls.data);
  pk_u64_vector_cleanup(&filler->sites);
  pk_u64_vector_cleanup(&filler->callers);
  pk_u64_vector_cleanup(&filler->path);
  pk_u64_vector_cleanup(&filler->jumps);
}

static void learn_branch(struct filler *filler, const struct pk_span *branch) {
  struct pk_code *code = filler->counters->code;
  uint32_t from = pk_code_function_at(code, branch->from),
           to = pk_code_function_at(code, branch->to);
  if (from == PK_NO_ID || to == PK_NO_ID)
    return;
  enum pk_instruction_kind kind = pk_code_kind_at(code, branch->from);
  if (kind == PK_INSTRUCTION_CALL)
    pk_tail_calls_add_call(filler->tail_calls, branch->from, to);
  else if ((kind == PK_INSTRUCTION_JUMP || kind == PK_INSTRUCTION_INDIRECT_JUMP) && from != to)
    pk_tail_calls_add_jump(filler->tail_calls, branch->from, from, to);
}

// Appends the calls that a probed function is inlined through. Fails if one of them is unknown, and
// then appends only those after it.
static bool append_inlined_calls(struct filler *filler, uint32_t id, struct pk_u64_vector *sites) {
  const struct pk_probed_function *functions = filler->probes->functions.data;
  uint32_t caller = functions[id].caller;
  if (caller == PK_NO_ID || !functions[id].call_site)
    return caller == PK_NO_ID;
  bool is_whole = append_inlined_calls(filler, caller, sites);
  PK_PUSH(*sites, pk_call_site(&filler->counters->tree, functions[caller].name,
                               pk_sprof_location(functions[id].call_site, 0)));
  return is_whole;
}

static struct call_facts examine_call(struct filler *filler, uint64_t address) {
  uint32_t id = pk_idmap_intern(&filler->call_addresses, address);
  if (id < filler->calls.size)
    return filler->calls.data[id];
  struct call_facts call = {.function = pk_code_function_at(filler->counters->code, address),
                            .first_site = (uint32_t)filler->sites.size,
                            .cuts_context = true};
  const struct pk_pseudo_probe *probe = pk_find_call_probe(filler->probes, address);
  if (probe) {
    call.cuts_context = !append_inlined_calls(filler, probe->owner, &filler->sites);
    uint32_t name = filler->probes->functions.data[probe->owner].name;
    PK_PUSH(filler->sites,
            pk_call_site(&filler->counters->tree, name, pk_sprof_location(probe->index, 0)));
  }
  call.site_count = (uint32_t)filler->sites.size - call.first_site;
  PK_PUSH(filler->calls, call);
  return call;
}

static void append_call(struct filler *filler, struct call_facts call,
                        struct pk_u64_vector *sites) {
  if (call.cuts_context)
    sites->size = 0;
  PK_APPEND(*sites, filler->sites.data + call.first_site, call.site_count);
}

static void append_tail_calls(struct filler *filler, uint64_t call, uint32_t function,
                              struct pk_u64_vector *sites) {
  filler->jumps.size = 0;
  pk_tail_calls_infer(filler->tail_calls, call, function, &filler->jumps);
  PK_FOR_EACH (jump, filler->jumps)
    append_call(filler, examine_call(filler, *jump), sites);
}

static void enter_stack(struct filler *filler, uint32_t id) {
  struct pk_call_stack stack = pk_context_stack(filler->counters, id);
  filler->stack = id;
  filler->callers.size = 0;
  for (size_t i = 0; i < stack.size; i++) {
    struct call_facts call = examine_call(filler, stack.data[i]);
    if (i)
      append_tail_calls(filler, stack.data[i - 1], call.function, &filler->callers);
    append_call(filler, call, &filler->callers);
  }
}

static struct placement *place(struct filler *filler, const struct pk_pseudo_probe *probe) {
  struct placement *placement = &filler->placements[probe->owner];
  if (placement->stack_plus_one == filler->stack + 1)
    return placement;
  struct pk_context_counters *counters = filler->counters;
  struct pk_u64_vector *path = &filler->path;
  path->size = 0;
  PK_APPEND(*path, filler->callers.data, filler->callers.size);
  struct pk_call_stack stack = pk_context_stack(counters, filler->stack);
  if (stack.size)
    append_tail_calls(filler, PK_LAST(stack), pk_code_function_at(counters->code, probe->address),
                      path);
  if (!append_inlined_calls(filler, probe->owner, path)) {
    path->size = 0;
    append_inlined_calls(filler, probe->owner, path);
  }

  const struct pk_probed_function *function = &filler->probes->functions.data[probe->owner];
  uint32_t context = pk_add_source_context(counters, path, function->name);
  struct pk_sprof_details *details = &PK_SPROF_DETAILS(pk_context_frame(&counters->tree, context));
  details->checksum = function->checksum;
  if (function->caller != PK_NO_ID)
    details->attributes |= PK_SPROF_WAS_INLINED;
  *placement = (struct placement){filler->stack + 1, context};
  return placement;
}

// No branch enters an inlinee, so its entry probe stands in for the call.
static void count_entry(struct filler *filler, const struct pk_probed_function *function,
                        uint32_t context, uint64_t count) {
  struct pk_context_tree *tree = &filler->counters->tree;
  pk_count_up(&PK_SPROF_DETAILS(pk_context_frame(tree, context)).head, count);
  const struct pk_context *callee = &tree->nodes.data[context];
  if (function->caller == PK_NO_ID || callee->parent == PK_ROOT_CONTEXT)
    return;
  pk_context_add_samples(tree, callee->parent, callee->location, count);
  pk_context_add_callee(tree, callee->parent, callee->location, callee->name, count);
  PK_SPROF_DETAILS(pk_context_frame(tree, callee->parent)).checksum =
      filler->probes->functions.data[function->caller].checksum;
}

static void count_block(struct filler *filler, const struct pk_pseudo_probe *probe,
                        uint64_t count) {
  struct pk_context_tree *tree = &filler->counters->tree;
  const struct pk_probed_function *function = &filler->probes->functions.data[probe->owner];
  struct placement *placement = place(filler, probe);
  // A count of 0 tells the compiler that a block is cold, where no count means that it is gone.
  for (uint32_t i = 0; !placement->has_all_probes && i < function->probe_count; i++)
    pk_context_line(tree, placement->context,
                    pk_probe_location(&filler->probes->probes.data[function->first_probe + i]));
  placement->has_all_probes = true;
  pk_context_add_samples(tree, placement->context, pk_probe_location(probe), count);
  if (probe->index == PK_ENTRY_PROBE)
    count_entry(filler, function, placement->context, count);
}

static void count_range(struct filler *filler, const struct pk_span *range, uint64_t count) {
  struct pk_probe_span found = pk_find_probes(filler->probes, range->from, range->to);
  PK_FOR_EACH (entry, found)
    if (!filler->probes->probes.data[entry->value].is_call)
      count_block(filler, &filler->probes->probes.data[entry->value], count);
}

static void count_branch(struct filler *filler, const struct pk_span *branch, uint64_t count) {
  const struct pk_pseudo_probe *probe = pk_find_call_probe(filler->probes, branch->from);
  if (!probe)
    return;
  struct pk_context_tree *tree = &filler->counters->tree;
  uint32_t context = place(filler, probe)->context;
  pk_context_add_samples(tree, context, pk_sprof_location(probe->index, 0), count);
  uint32_t callee = pk_code_callee_at(filler->counters->code, branch->to);
  if (callee != PK_NO_ID)
    pk_context_add_callee(tree, context, pk_probe_location(probe), callee, count);
}

void pk_fill_probe_contexts(struct pk_context_counters *counters,
                            const struct pk_pseudo_probes *probes) {
  PK_AUTO(filler) filler = {.counters = counters,
                            .probes = probes,
                            .tail_calls = pk_tail_calls_new(counters->options->max_search_depth),
                            .placements = PK_NEW(struct placement, probes->functions.size)};
  PK_RESERVE(filler.sites, 1);
  PK_FOR_EACH (span, counters->tally.spans)
    if (span->is_branch && counters->options->infers_missing_frames)
      learn_branch(&filler, span);
  for (struct pk_tally_group group = {0}; pk_tally_next_group(&counters->tally, &group);) {
    enter_stack(&filler, group.context);
    PK_FOR_EACH (count, group) {
      const struct pk_span *span = pk_span_of(&counters->tally, count);
      if (span->is_branch)
        count_branch(&filler, span, count->value);
      else if (count->value)
        count_range(&filler, span, count->value);
    }
  }
}

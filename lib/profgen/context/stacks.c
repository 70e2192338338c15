#include "stacks.h"

// A branch, or the part of a range that has the same inlined calls around it.
struct piece {
  uint32_t span; // in the counters' tally
  uint32_t scope;
  bool is_last; // of its range
};

// A function with the inlined calls that lead to it, and its context under the last stack.
struct scope {
  struct pk_code_frames frames; // of one of its instructions
  uint32_t stack_plus_one, context;
};

// The call sites that an address of a stack stands for; none if it has no debug information.
struct call_sites {
  uint32_t first, count;
  bool is_known;
};

struct resolver {
  struct pk_stack_counts *counts;
  struct pk_context_counters *counters;
  struct pk_u64_vector stack; // addresses, outermost first

  // From a span in the stacks' tally to its first piece or, with probes, to the counters' span.
  struct pk_remap resolved_spans;

  // The rest is used only without probes.
  PK_VECTOR(struct piece) pieces;
  struct pk_context_tree inlined; // its nodes number the scopes, and its root is that of no frames
  PK_VECTOR(struct scope) scopes;
  PK_VECTOR(struct call_sites) sites_by_call; // by id in the stacks' `calls`
  struct pk_u64_vector sites;
  struct pk_u64_vector callers; // the call sites of the stack at hand
  struct pk_u64_vector calls;
};

static void resolver_cleanup(struct resolver *resolver) {
  pk_u64_vector_cleanup(&resolver->stack);
  pk_remap_cleanup(&resolver->resolved_spans);
  free(resolver->pieces.data);
  pk_context_tree_cleanup(&resolver->inlined);
  free(resolver->scopes.data);
  free(resolver->sites_by_call.data);
  pk_u64_vector_cleanup(&resolver->sites);
  pk_u64_vector_cleanup(&resolver->callers);
  pk_u64_vector_cleanup(&resolver->calls);
}

void pk_stack_counts_cleanup(struct pk_stack_counts *counts) {
  pk_idmap_cleanup(&counts->calls);
  pk_idmap_cleanup(&counts->stacks);
  pk_tally_cleanup(&counts->tally);
  *counts = (struct pk_stack_counts){0};
}

static void list_stack(struct resolver *resolver, uint32_t stack) {
  const struct pk_stack_counts *counts = resolver->counts;
  struct pk_u64_vector *calls = &resolver->stack;
  for (calls->size = 0; stack != PK_EMPTY_STACK && calls->size < PK_SPROF_MAX_DEPTH &&
                        pk_stack_top(counts, stack) != PK_EXTERNAL_ADDRESS;
       stack = pk_stack_pop(counts, stack))
    PK_PUSH(*calls, pk_stack_top(counts, stack));
  for (size_t low = 0, high = calls->size; low + 1 < high; low++) {
    uint64_t call = calls->data[low];
    calls->data[low] = calls->data[--high];
    calls->data[high] = call;
  }
}

static void count_with_probes(struct resolver *resolver, const struct pk_tally_group *group) {
  struct pk_tally *tally = &resolver->counters->tally;
  uint32_t context = pk_add_stack_context(resolver->counters, &resolver->stack);
  PK_FOR_EACH (count, *group) {
    uint32_t span = pk_remap_get(&resolver->resolved_spans, (uint32_t)count->key);
    if (span == PK_NO_ID)
      span = pk_remap_set(&resolver->resolved_spans, (uint32_t)count->key,
                          pk_tally_span(tally, *pk_span_of(&resolver->counts->tally, count)));
    pk_tally_add(tally, context, span, count->value);
  }
}

static void append_sites(struct pk_context_tree *tree, const struct pk_code_frame *frames,
                         size_t count, struct pk_u64_vector *sites) {
  for (const struct pk_code_frame *frame = frames; count--; frame++) {
    uint64_t location = pk_sprof_location(frame->line, frame->base_discriminator);
    PK_PUSH(*sites, pk_call_site(tree, frame->name, location));
  }
}

// Fails if one of the stack's calls has no debug information.
static bool list_callers(struct resolver *resolver) {
  resolver->callers.size = 0;
  PK_FOR_EACH (address, resolver->stack) {
    uint32_t call = pk_idmap_find(&resolver->counts->calls, *address);
    PK_GROW_TO(resolver->sites_by_call, call);
    struct call_sites *sites = &resolver->sites_by_call.data[call];
    if (!sites->is_known) {
      struct pk_code_frames frames = pk_code_frames(resolver->counters->code, *address);
      *sites = (struct call_sites){(uint32_t)resolver->sites.size, (uint32_t)frames.size, true};
      append_sites(&resolver->counters->tree, frames.data, frames.size, &resolver->sites);
    }
    if (!sites->count)
      return false;
    PK_APPEND(resolver->callers, resolver->sites.data + sites->first, sites->count);
  }
  return true;
}

static void add_piece(struct resolver *resolver, struct pk_span span,
                      struct pk_code_frames frames) {
  uint32_t scope = PK_ROOT_CONTEXT;
  uint64_t location = 0;
  PK_FOR_EACH (frame, frames) {
    scope = pk_context_child(&resolver->inlined, scope, location, frame->name);
    location = pk_sprof_location(frame->line, frame->base_discriminator);
  }
  PK_GROW_TO(resolver->scopes, scope);
  resolver->scopes.data[scope].frames = frames;
  PK_PUSH(resolver->pieces, (struct piece){pk_tally_span(&resolver->counters->tally, span), scope});
}

// Returns the index of the first piece.
static uint32_t split_span(struct resolver *resolver, struct pk_span span) {
  struct pk_code *code = resolver->counters->code;
  uint32_t first = (uint32_t)resolver->pieces.size;
  struct pk_code_frames frames = pk_code_frames(code, span.from);
  struct pk_instructions range = {0};
  if (!span.is_branch)
    range = pk_code_instructions(code, span.from, span.to);
  for (size_t i = 1; i < range.size; i++) {
    struct pk_code_frames next = pk_code_frames(code, range.data[i].address);
    // As in llvm-profgen, the innermost function's name is not compared.
    if (pk_have_same_callers(frames, next))
      continue;
    add_piece(resolver, (struct pk_span){span.from, range.data[i - 1].address}, frames);
    span.from = range.data[i].address;
    frames = next;
  }
  add_piece(resolver, span, frames);
  PK_LAST(resolver->pieces).is_last = true;
  return first;
}

static uint32_t find_context(struct resolver *resolver, uint32_t stack, struct scope *scope) {
  if (!scope->frames.size || scope->stack_plus_one == stack + 1)
    return scope->context;
  struct pk_context_tree *tree = &resolver->counters->tree;
  resolver->calls.size = 0;
  PK_APPEND(resolver->calls, resolver->callers.data, resolver->callers.size);
  append_sites(tree, scope->frames.data, scope->frames.size - 1, &resolver->calls);
  scope->stack_plus_one = stack + 1;
  scope->context =
      pk_add_source_context(resolver->counters, &resolver->calls, PK_LAST(scope->frames).name);
  if (scope->frames.size > 1)
    PK_SPROF_DETAILS(pk_context_frame(tree, scope->context)).attributes |= PK_SPROF_WAS_INLINED;
  return scope->context;
}

static void count_with_lines(struct resolver *resolver, const struct pk_tally_group *group) {
  bool has_callers = list_callers(resolver);
  PK_FOR_EACH (count, *group) {
    uint32_t next = pk_remap_get(&resolver->resolved_spans, (uint32_t)count->key);
    if (next == PK_NO_ID)
      next = pk_remap_set(&resolver->resolved_spans, (uint32_t)count->key,
                          split_span(resolver, *pk_span_of(&resolver->counts->tally, count)));
    for (struct piece piece = {0}; !piece.is_last; next++) {
      piece = resolver->pieces.data[next];
      uint32_t context = PK_ROOT_CONTEXT;
      if (has_callers)
        context = find_context(resolver, group->context, &resolver->scopes.data[piece.scope]);
      pk_tally_add(&resolver->counters->tally, context, piece.span, count->value);
    }
  }
}

void pk_count_by_context(struct pk_stack_counts *counts, struct pk_context_counters *counters) {
  PK_AUTO(resolver) resolver = {.counts = counts,
                                .counters = counters,
                                .inlined = pk_context_tree_start(counters->tree.names)};
  for (struct pk_tally_group group = {0}; pk_tally_next_group(&counts->tally, &group);) {
    list_stack(&resolver, group.context);
    if (pk_code_uses_probes(counters->code))
      count_with_probes(&resolver, &group);
    else
      count_with_lines(&resolver, &group);
  }
}

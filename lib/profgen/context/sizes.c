#include "sizes.h"

#include "counters.h"

static void add_bytes(struct pk_code_sizes *sizes, uint32_t chain, uint32_t bytes) {
  PK_GROW_TO(sizes->by_chain, chain);
  sizes->by_chain.data[chain].bytes += bytes;
  sizes->by_chain.data[chain].is_known = true;
}

// In a probe build, a call's discriminator holds the index of its probe.
static uint64_t locate_call(const struct pk_code_frame *frame, bool uses_probes) {
  if (!uses_probes)
    return pk_sprof_location(frame->line, frame->discriminator);
  bool has_short_index = frame->discriminator >> 28 & 1;
  return pk_sprof_location(frame->discriminator >> 3 & (has_short_index ? 0x1fff : 0xffff), 0);
}

static uint32_t add_chain(struct pk_context_tree *chains, struct pk_code_frames frames,
                          bool uses_probes) {
  uint32_t chain = pk_context_child(chains, PK_ROOT_CONTEXT, 0, PK_LAST(frames).name);
  for (size_t i = frames.size - 1; i--;)
    chain = pk_context_child(chains, chain, locate_call(&frames.data[i], uses_probes),
                             frames.data[i].name);
  return chain;
}

void pk_code_sizes_add_function(struct pk_code_sizes *sizes, struct pk_code *code,
                                uint32_t function) {
  bool uses_probes = pk_code_uses_probes(code);
  struct pk_code_frames last = {0};
  uint32_t chain = PK_ROOT_CONTEXT;
  struct pk_code_ranges ranges = pk_code_function_ranges(code, function);
  PK_FOR_EACH (range, ranges) {
    struct pk_instructions instructions = pk_code_instructions(code, range->start, range->end - 1);
    PK_FOR_EACH (instruction, instructions) {
      struct pk_code_frames frames = pk_code_frames(code, instruction->address);
      if (!frames.size)
        continue;
      if (!pk_have_same_callers(frames, last) || PK_LAST(frames).name != PK_LAST(last).name)
        chain = add_chain(&sizes->chains, frames, uses_probes);
      last = frames;
      add_bytes(sizes, chain, instruction->length);
    }
  }
}

void pk_code_sizes_add_probes(struct pk_code_sizes *sizes, const struct pk_pseudo_probes *probes) {
  PK_FOR_EACH (function, probes->functions) {
    if (!function->probe_count)
      continue;
    uint32_t chain = pk_context_child(&sizes->chains, PK_ROOT_CONTEXT, 0, function->name);
    for (const struct pk_probed_function *callee = function; callee->caller != PK_NO_ID;) {
      uint64_t location = pk_sprof_location(callee->call_site, 0);
      callee = &probes->functions.data[callee->caller];
      chain = pk_context_child(&sizes->chains, chain, location, callee->name);
    }
    add_bytes(sizes, chain, 0);
  }
}

static struct pk_code_size size_of(const struct pk_code_sizes *sizes, uint32_t chain) {
  return chain < sizes->by_chain.size ? sizes->by_chain.data[chain] : (struct pk_code_size){0};
}

// The one that llvm-profgen would take, or 0.
static uint32_t find_first_caller(struct pk_context_tree *chains, uint32_t chain) {
  uint32_t first = 0;
  PK_FOR_EACH_CHILD_CONTEXT (caller, chains, chain)
    if (!first || pk_context_sibling_rank(chains, caller) < pk_context_sibling_rank(chains, first))
      first = caller;
  return first;
}

uint32_t pk_code_sizes_find(struct pk_code_sizes *sizes, const struct pk_context_tree *contexts,
                            uint32_t context) {
  struct pk_code_size size = {0};
  uint32_t chain = PK_ROOT_CONTEXT;
  for (uint64_t location = 0; context != PK_ROOT_CONTEXT;) {
    const struct pk_context *node = &contexts->nodes.data[context];
    uint32_t longer = pk_context_find(&sizes->chains, chain, location, node->name);
    if (!longer)
      break;
    chain = longer;
    if (size_of(sizes, chain).is_known)
      size = size_of(sizes, chain);
    location = node->location;
    context = node->parent;
  }
  while (!size.is_known && chain) {
    chain = find_first_caller(&sizes->chains, chain);
    size = size_of(sizes, chain);
  }
  return size.bytes;
}

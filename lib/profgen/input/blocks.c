#include "blocks.h"

#include "profkit/support/base/id_set.h"

// Counts are whole numbers, and a block with one sample must still differ from one with two.
enum { SCALE = 64 };

struct estimate {
  struct pk_code *code;
  const struct pk_counts *hits;
  struct pk_tally *tally;
  struct pk_counts entries, calls; // by a function's entry: its first block's count, and its calls
};

static void estimate_cleanup(struct estimate *estimate) {
  pk_counts_cleanup(&estimate->entries);
  pk_counts_cleanup(&estimate->calls);
}

static uint64_t target_of(const struct pk_instruction *instruction) {
  return instruction->address + instruction->length + (uint64_t)(int64_t)instruction->displacement;
}

static void add_span(struct estimate *estimate, struct pk_span span, uint64_t count) {
  pk_tally_add(estimate->tally, 0, pk_tally_span(estimate->tally, span), count);
}

static void add_block(struct estimate *estimate, struct pk_instructions block) {
  pk_u128 samples = 0;
  PK_FOR_EACH (instruction, block)
    samples += pk_counts_get(estimate->hits, instruction->address);
  uint64_t count = (uint64_t)PK_MIN((samples * SCALE + block.size - 1) / block.size, UINT64_MAX);
  uint64_t start = block.data->address;
  // A function with samples was entered. gcc takes all of one with a head count of 0 for cold.
  if (pk_code_callee_at(estimate->code, start) != PK_NO_ID)
    pk_counts_add(&estimate->entries, start, PK_MAX(count, 1));
  if (!count)
    return;
  add_span(estimate, (struct pk_span){start, PK_LAST(block).address, false}, count);
  PK_FOR_EACH (instruction, block) {
    if (!instruction->has_target || instruction->kind == PK_INSTRUCTION_CONDITIONAL_JUMP ||
        pk_code_callee_at(estimate->code, target_of(instruction)) == PK_NO_ID)
      continue;
    add_span(estimate, (struct pk_span){instruction->address, target_of(instruction), true}, count);
    pk_counts_add(&estimate->calls, target_of(instruction), count);
  }
}

// The targets of a jump table are not known, but most follow a jump, perhaps after padding.
static void find_block_starts(struct pk_instructions instructions, struct pk_id_set *starts) {
  bool follows_jump = false;
  PK_FOR_EACH (instruction, instructions) {
    if (follows_jump)
      pk_id_set_add(starts, instruction->address);
    bool jumps =
        instruction->kind != PK_INSTRUCTION_PLAIN && instruction->kind != PK_INSTRUCTION_CALL;
    if (jumps && instruction->has_target)
      pk_id_set_add(starts, target_of(instruction));
    follows_jump = jumps || (follows_jump && instruction->is_padding);
  }
}

static void add_function(struct estimate *estimate, uint32_t function) {
  struct pk_code_ranges ranges = pk_code_function_ranges(estimate->code, function);
  PK_AUTO(pk_id_set) starts = {0};
  PK_FOR_EACH (range, ranges)
    find_block_starts(pk_code_instructions(estimate->code, range->start, range->end - 1), &starts);
  PK_AUTO(pk_id_set) done = {0};
  PK_FOR_EACH (range, ranges) {
    // The linker may have folded several copies into one.
    if (pk_id_set_has(&done, range->start) ||
        pk_code_function_at(estimate->code, range->start) != function)
      continue;
    pk_id_set_add(&done, range->start);
    struct pk_instructions all = pk_code_instructions(estimate->code, range->start, range->end - 1);
    for (size_t first = 0, end = 1; end <= all.size; end++) {
      if (end < all.size && !pk_id_set_has(&starts, all.data[end].address))
        continue;
      add_block(estimate, (struct pk_instructions){all.data + first, end - first});
      first = end;
    }
  }
}

void pk_estimate_blocks(struct pk_code *code, const struct pk_counts *hits,
                        struct pk_tally *tally) {
  PK_AUTO(estimate) estimate = {.code = code, .hits = hits, .tally = tally};
  PK_AUTO(pk_idmap) functions = {0};
  PK_FOR_EACH (address, hits->keys.keys)
    pk_idmap_intern(&functions, pk_code_function_at(code, *address));
  PK_FOR_EACH (function, functions.keys)
    if (*function != PK_NO_ID)
      add_function(&estimate, (uint32_t)*function);

  // What direct calls do not explain came through pointers, or from outside.
  PK_FOR_EACH (entry, estimate.entries.keys.keys) {
    uint64_t runs = pk_counts_get(&estimate.entries, *entry);
    uint64_t calls = pk_counts_get(&estimate.calls, *entry);
    if (runs > calls)
      add_span(&estimate, (struct pk_span){PK_EXTERNAL_ADDRESS, *entry, true}, runs - calls);
  }
}

#include "lines.h"

#include "context/fill.h"
#include "context/sweep.h"

static uint64_t location_of(const struct pk_code_frame *frame) {
  return pk_sprof_location(frame->line, frame->base_discriminator);
}

static uint32_t find_node(struct pk_context_tree *tree, struct pk_code_frames frames) {
  uint32_t node = PK_ROOT_CONTEXT;
  for (size_t i = 0; i < frames.size; i++)
    node =
        pk_context_child(tree, node, i ? location_of(&frames.data[i - 1]) : 0, frames.data[i].name);
  return node;
}

static void add_instructions(struct pk_context_counters *counters, uint64_t start, uint64_t end,
                             uint64_t count) {
  struct pk_context_tree *tree = &counters->tree;
  struct pk_instructions instructions = pk_code_instructions(counters->code, start, end);
  const struct pk_code_frame *known = NULL;
  uint32_t node = PK_ROOT_CONTEXT;
  bool overflow;
  PK_FOR_EACH (instruction, instructions) {
    struct pk_code_frames frames = pk_code_frames(counters->code, instruction->address);
    if (!frames.size)
      continue;
    if (frames.data != known) {
      known = frames.data;
      node = find_node(tree, frames);
      uint64_t runs = pk_multiply_saturating(count, PK_LAST(frames).factor, &overflow);
      struct pk_sprof_entry *line = pk_context_line(tree, node, location_of(&PK_LAST(frames)));
      line->count = PK_MAX(line->count, runs);
    }
    pk_count_up(&pk_context_frame(tree, node)->count,
                pk_multiply_saturating(count, instruction->length, &overflow));
  }
}

// The code of a function that was entered is listed with 0, which tells the compiler that it is
// cold.
static void list_ranges(const struct pk_context_counters *counters, struct pk_range_sweep *sweep) {
  PK_AUTO(pk_id_set) entered = {0};
  PK_FOR_EACH (count, counters->tally.counts) {
    const struct pk_span *span = pk_span_of(&counters->tally, count);
    if (pk_range_sweep_add(sweep, span, count->value))
      pk_id_set_add(&entered, pk_code_function_at(counters->code, span->from));
  }
  for (uint32_t id = 0; id < pk_code_facts(counters->code)->function_count; id++) {
    if (!counters->options->fills_all_functions && !pk_id_set_has(&entered, id))
      continue;
    struct pk_code_ranges own = pk_code_function_ranges(counters->code, id);
    PK_FOR_EACH (range, own) {
      PK_PUSH(sweep->ranges, (struct pk_counted_range){*range, 0});
      pk_code_instructions(counters->code, range->start, range->end - 1); // Decodes them.
    }
  }
}

static void add_branch(struct pk_context_counters *counters, const struct pk_span *branch,
                       uint64_t count) {
  struct pk_context_tree *tree = &counters->tree;
  uint32_t callee = pk_code_callee_at(counters->code, branch->to);
  if (callee == PK_NO_ID)
    return;
  struct pk_code_frames frames = pk_code_frames(counters->code, branch->from);
  if (frames.size)
    pk_context_add_callee(tree, find_node(tree, frames), location_of(&PK_LAST(frames)), callee,
                          count);
  uint32_t node = pk_context_child(tree, PK_ROOT_CONTEXT, 0, callee);
  pk_count_up(&PK_SPROF_DETAILS(pk_context_frame(tree, node)).head, count);
}

void pk_generate_from_lines(struct pk_context_counters *counters, struct pk_sprof *profile) {
  PK_AUTO(pk_range_sweep) sweep = {0};
  list_ranges(counters, &sweep);
  pk_code_prepare_frames(counters->code);
  pk_range_sweep_run(&sweep);
  PK_FOR_EACH (piece, sweep.pieces)
    add_instructions(counters, piece->range.start, piece->range.end - 1, piece->count);
  PK_FOR_EACH (count, counters->tally.counts)
    if (pk_span_of(&counters->tally, count)->is_branch)
      add_branch(counters, pk_span_of(&counters->tally, count), count->value);
  // A frame may have no instructions of its own, only inlinees.
  for (uint32_t node = 1; node < counters->tree.nodes.size; node++)
    pk_context_frame(&counters->tree, node);
  pk_write_flat_profile(counters, profile);
}

#include "fill.h"

#include "profkit/sprof/summary.h"
#include "sweep.h"

static void add_instructions(struct pk_context_counters *counters, uint32_t context, uint64_t start,
                             uint64_t end, uint64_t count) {
  struct pk_instructions instructions = pk_code_instructions(counters->code, start, end);
  PK_FOR_EACH (instruction, instructions) {
    struct pk_code_frames frames = pk_code_frames(counters->code, instruction->address);
    if (!frames.size)
      continue;
    const struct pk_code_frame *frame = &PK_LAST(frames);
    uint64_t location = pk_sprof_location(frame->line, frame->base_discriminator);
    uint64_t runs = (uint64_t)PK_MIN((pk_u128)count * frame->factor, UINT64_MAX);
    struct pk_sprof_entry *line = pk_context_line(&counters->tree, context, location);
    line->count = PK_MAX(line->count, runs);
    pk_count_up(&pk_context_frame(&counters->tree, context)->count, count);
  }
}

// A line ran as often as its most frequent instruction, so overlapping ranges are added up first.
static void add_ranges(struct pk_context_counters *counters, const struct pk_tally_group *group,
                       struct pk_range_sweep *sweep) {
  PK_FOR_EACH (count, *group)
    pk_range_sweep_add(sweep, pk_span_of(&counters->tally, count), count->value);
  pk_range_sweep_run(sweep);
  PK_FOR_EACH (piece, sweep->pieces)
    if (piece->count)
      add_instructions(counters, group->context, piece->range.start, piece->range.end - 1,
                       piece->count);
}

static void add_branch(struct pk_context_counters *counters, uint32_t context,
                       const struct pk_span *branch, uint64_t count) {
  struct pk_context_tree *tree = &counters->tree;
  uint32_t callee = pk_code_callee_at(counters->code, branch->to);
  if (callee == PK_NO_ID)
    return;
  uint64_t location = 0;
  struct pk_code_frames frames = {0};
  if (context != PK_ROOT_CONTEXT)
    frames = pk_code_frames(counters->code, branch->from);
  if (frames.size) {
    const struct pk_code_frame *frame = &PK_LAST(frames);
    pk_context_add_callee(tree, context, pk_sprof_location(frame->line, frame->base_discriminator),
                          callee, count);
    // llvm-profgen does not decode this discriminator, so the head may get a context of its own.
    location = pk_sprof_location(frame->line, frame->discriminator);
  }
  uint32_t child = pk_context_child(tree, context, location, callee);
  pk_count_up(&PK_SPROF_DETAILS(pk_context_frame(tree, child)).head, count);
}

// No branch enters an inlinee, so its caller's line is inferred from the inlinee's first.
static void infer_call(struct pk_context_tree *tree, uint32_t context) {
  const struct pk_context *callee = &tree->nodes.data[context];
  if (!callee->frame || PK_SPROF_DETAILS(callee->frame).head || callee->parent == PK_ROOT_CONTEXT)
    return;
  bool has_lines = callee->frame->span > PK_SPROF_FRAME_SIZE;
  uint64_t calls = has_lines ? pk_sprof_estimate_entries(callee->frame, true) : 1;
  pk_context_add_samples(tree, callee->parent, callee->location, calls);
  pk_context_add_callee(tree, callee->parent, callee->location, callee->name, calls);
}

void pk_fill_line_contexts(struct pk_context_counters *counters) {
  struct pk_context_tree *tree = &counters->tree;
  PK_AUTO(pk_range_sweep) sweep = {0};
  for (struct pk_tally_group group = {0}; pk_tally_next_group(&counters->tally, &group);) {
    if (group.context != PK_ROOT_CONTEXT) {
      pk_context_frame(tree, group.context);
      add_ranges(counters, &group, &sweep);
    }
    PK_FOR_EACH (count, group)
      if (pk_span_of(&counters->tally, count)->is_branch)
        add_branch(counters, group.context, pk_span_of(&counters->tally, count), count->value);
  }

  // A child was added after its parent, so this takes children first.
  for (uint32_t context = (uint32_t)tree->nodes.size - 1; context != PK_ROOT_CONTEXT; context--) {
    infer_call(tree, context);
    struct pk_sprof_entry *frame = tree->nodes.data[context].frame;
    if (!frame)
      continue;
    if (counters->options->updates_totals)
      frame->count = pk_sprof_measure_blocks(frame).sum;
    pk_context_raise_call_lines(tree, context);
  }
}

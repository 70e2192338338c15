#include "batch.h"

void pk_sample_batch_clear(struct pk_sample_batch *batch) {
  batch->samples.size = batch->callers.size = batch->branches.size = batch->hits.size = 0;
  batch->bad_returns.size = batch->new_frames.size = batch->new_branches.size = 0;
  batch->statistics = (struct pk_sample_statistics){0};
}

void pk_sample_batch_cleanup(struct pk_sample_batch *batch) {
  free(batch->samples.data);
  pk_u64_vector_cleanup(&batch->callers);
  free(batch->branches.data);
  free(batch->hits.data);
  pk_u64_vector_cleanup(&batch->bad_returns);
  pk_u64_vector_cleanup(&batch->new_frames);
  free(batch->new_branches.data);
}

static void add_hit(struct pk_sample_batch *batch, const struct pk_code *code, uint64_t repeats) {
  if (!batch->new_frames.size || !pk_code_covers(code, batch->new_frames.data[0]))
    return;
  batch->statistics.checked++;
  if (!pk_code_instruction_at(code, batch->new_frames.data[0])) {
    batch->statistics.misfits++;
    return;
  }
  PK_PUSH(batch->hits, (struct pk_keyed){batch->new_frames.data[0], repeats});
  pk_count_up(&batch->statistics.used, repeats);
}

// Branches that do not touch the binary are left out, so that their neighbours become adjacent.
static void add_branches(struct pk_sample_batch *batch, const struct pk_code *code) {
  PK_FOR_EACH (branch, batch->new_branches) {
    const struct pk_instruction *from = pk_code_instruction_at(code, branch->from);
    bool has_target = pk_code_instruction_at(code, branch->to);
    if ((from || pk_code_covers(code, branch->from)) &&
        (has_target || pk_code_covers(code, branch->to))) {
      batch->statistics.checked++;
      batch->statistics.misfits += !from || from->kind == PK_INSTRUCTION_PLAIN || !has_target;
    }
    if (from || has_target)
      PK_PUSH(batch->branches,
              (struct pk_taken_branch){.from = from ? branch->from : PK_EXTERNAL_ADDRESS,
                                       .to = has_target ? branch->to : PK_EXTERNAL_ADDRESS});
  }
}

// A run of external frames becomes one, and the stack is cut at a return address that follows no
// call. Returns false if the stack cannot be trusted.
static bool add_callers(struct pk_sample_batch *batch, const struct pk_code *code) {
  if (!batch->new_frames.size)
    return false;
  uint64_t leaf = batch->new_frames.data[0];
  bool follows_external = !pk_code_instruction_at(code, leaf);
  batch->statistics.external_leaves += follows_external;
  size_t first = batch->callers.size;
  for (size_t i = 1; i < batch->new_frames.size; i++) {
    uint64_t address = batch->new_frames.data[i];
    bool is_external = !pk_code_instruction_at(code, address);
    uint64_t call = is_external ? PK_EXTERNAL_ADDRESS : pk_code_call_before(code, address);
    if (!call) {
      PK_PUSH(batch->bad_returns, address);
      break;
    }
    if (!is_external || !follows_external)
      PK_PUSH(batch->callers, call);
    follows_external = is_external;
  }
  if (batch->callers.size > first && follows_external)
    batch->callers.size--;
  return !pk_code_is_in_prologue_or_epilogue(code, leaf);
}

static void add_branch_sample(struct pk_sample_batch *batch, const struct pk_code *code,
                              bool has_stack, uint64_t repeats) {
  size_t callers = batch->callers.size, branches = batch->branches.size;
  if (!batch->new_branches.size)
    pk_count_up(&batch->statistics.branchless, repeats);
  if (!has_stack || add_callers(batch, code))
    add_branches(batch, code);
  if (batch->branches.size == branches) {
    batch->callers.size = callers;
    return;
  }
  PK_PUSH(batch->samples,
          (struct pk_batched_sample){.caller_count = batch->callers.size - callers,
                                     .branch_count = batch->branches.size - branches,
                                     .repeats = repeats});
  pk_count_up(&batch->statistics.used, repeats);
}

void pk_sample_batch_add(struct pk_sample_batch *batch, const struct pk_code *code,
                         enum pk_sample_kind kind, uint64_t repeats) {
  pk_count_up(&batch->statistics.samples, repeats);
  if (kind == PK_TIMER_SAMPLES)
    add_hit(batch, code, repeats);
  else
    add_branch_sample(batch, code, kind == PK_STACK_SAMPLES, repeats);
  batch->new_frames.size = batch->new_branches.size = 0;
}

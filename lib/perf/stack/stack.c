#include "stack.h"

#define FIRST_MARKER ((uint64_t)-4095)
#define KERNEL_MARKER ((uint64_t)-128)
#define USER_MARKER ((uint64_t)-512)

// The hardware keeps 16 or 32 calls, and drops the oldest.
enum { SHORTER_BRANCH_RECORD = 16, LONGER_BRANCH_RECORD = 32 };

void pk_perf_stack_cleanup(struct pk_perf_stack *stack) {
  free(stack->frames.data);
  pk_idmap_cleanup(&stack->places);
  free((void *)stack->rules.data);
}

// The first address after a marker is exact. The very first repeats the sample's own.
static size_t add_chain(struct pk_perf_stack *stack, struct pk_perf_words chain,
                        enum pk_perf_mode mode, bool skips_user) {
  size_t count = 0;
  bool is_exact = true;
  PK_RESERVE(stack->frames, chain.size);
  for (size_t i = 0; i < chain.size; i++) {
    uint64_t address = pk_perf_word(chain, i);
    if (address >= FIRST_MARKER) {
      mode = address == USER_MARKER     ? PK_PERF_IN_USER
             : address == KERNEL_MARKER ? PK_PERF_IN_KERNEL
                                        : PK_PERF_ELSEWHERE;
      is_exact = true;
      continue;
    }
    count++;
    bool is_repeat = is_exact && stack->frames.size == 1 && mode == stack->frames.data->mode;
    if (address && !is_repeat && !(skips_user && mode == PK_PERF_IN_USER))
      stack->frames.data[stack->frames.size++] = (struct pk_perf_frame){address - !is_exact, mode};
    is_exact = false;
  }
  return count;
}

// The number of frames, if none is the user's.
static size_t find_user_leaf(const struct pk_perf_stack *stack) {
  size_t leaf = 0;
  while (leaf < stack->frames.size && stack->frames.data[leaf].mode != PK_PERF_IN_USER)
    leaf++;
  return leaf;
}

// The chain gives the innermost user frame, and the records the calls that are open.
static void add_open_calls(struct pk_perf_stack *stack, const struct pk_perf_sample *sample) {
  size_t user = find_user_leaf(stack), count = 0;
  stack->frames.size = PK_MIN(stack->frames.size, user + 1);
  for (size_t i = 0; i < sample->branches.size; i += 3) {
    uint64_t from = pk_perf_word(sample->branches, i);
    if (from)
      PK_PUSH(stack->frames, (struct pk_perf_frame){from, PK_PERF_IN_USER});
    count += from != 0;
  }
  uint64_t depth = stack->binaries->recording->branch_depth;
  stack->is_cut =
      depth ? count >= depth : count == SHORTER_BRANCH_RECORD || count >= LONGER_BRANCH_RECORD;
}

void pk_perf_stack_read(struct pk_perf_stack *stack, const struct pk_perf_sample *sample,
                        struct pk_perf_view view) {
  const struct pk_perf_recording *recording = stack->binaries->recording;
  const struct pk_perf_event *event = &recording->events.data[sample->event];
  bool unwinds = sample->registers.size && event->fields & PK_PERF_STACK_USER &&
                 !sample->has_32_bit_registers && pk_perf_can_unwind(recording, event);
  stack->frames.size = 0;
  PK_PUSH(stack->frames, (struct pk_perf_frame){sample->address, sample->mode});
  size_t count = add_chain(stack, sample->chain, sample->mode, unwinds);
  count += add_chain(stack, sample->deferred_chain, PK_PERF_IN_USER, unwinds);
  stack->is_cut = count >= event->max_frames || sample->lacks_deferred_chain;
  if (unwinds) {
    // The unwinder starts with the sample's own address again.
    stack->frames.size -= stack->frames.size == 1 && sample->mode == PK_PERF_IN_USER;
    pk_perf_unwind(stack, sample, view);
    stack->frames.data[0].address = sample->address;
  } else if (sample->branches.size && event->branch_filter & PK_PERF_OPEN_CALLS) {
    add_open_calls(stack, sample);
  } else if (sample->registers.size && event->fields & PK_PERF_STACK_USER) {
    stack->is_cut = true;
  } else if (sample->registers.size && count && find_user_leaf(stack) < stack->frames.size) {
    pk_perf_add_leaf_caller(stack, sample, view, find_user_leaf(stack));
  }
}

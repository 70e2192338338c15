#include "unwinder.h"

#include "../shares.h"
#include "stacks.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum stack_effect { KEEPS_STACK, CALLS, RETURNS };

// What the code says of a span. It is worked out once.
struct span_facts {
  enum stack_effect effect; // of a branch
  uint64_t call;            // that a return goes back to; 0 if none precedes its target
  bool falls_through;       // of a range
};

// llvm-profgen counts these over distinct samples.
struct oddities {
  uint64_t branches;
  uint64_t paired_externals, unpaired_externals;
  uint64_t stray_calls, stray_external_calls; // that the stack did not hold
};

struct pk_unwinder {
  struct pk_code *code;
  struct pk_stack_counts counts;
  PK_VECTOR(struct span_facts)
  facts;                   // by span in the tally, which also has those that are not counted
  struct pk_idmap samples; // their hashes
  struct oddities oddities;
};

// Where the walk back through a sample has got to.
struct walk {
  uint32_t stack;
  bool is_broken; // the stack no longer follows from the sample's
  struct oddities oddities;
};

struct pk_unwinder *pk_unwinder_new(struct pk_code *code) {
  struct pk_unwinder *unwinder = PK_NEW(struct pk_unwinder, 1);
  unwinder->code = code;
  return unwinder;
}

void pk_unwinder_free(struct pk_unwinder *unwinder) {
  if (!unwinder)
    return;
  pk_stack_counts_cleanup(&unwinder->counts);
  free(unwinder->facts.data);
  pk_idmap_cleanup(&unwinder->samples);
  free(unwinder);
}

// A branch from outside the program is a return if a call precedes its target, and else a call.
static struct span_facts examine_branch(struct pk_code *code, struct pk_span branch) {
  struct span_facts facts = {.call = PK_EXTERNAL_ADDRESS};
  if (branch.to != PK_EXTERNAL_ADDRESS)
    facts.call = pk_code_call_before(code, branch.to);
  if (branch.from == PK_EXTERNAL_ADDRESS)
    facts.effect = facts.call ? RETURNS : CALLS;
  else if (pk_code_kind_at(code, branch.from) == PK_INSTRUCTION_CALL)
    facts.effect = CALLS;
  else if (pk_code_kind_at(code, branch.from) == PK_INSTRUCTION_RETURN)
    facts.effect = RETURNS;
  return facts;
}

static uint32_t look_up(struct pk_unwinder *unwinder, struct pk_span span) {
  uint32_t id = pk_tally_span(&unwinder->counts.tally, span);
  if (id < unwinder->facts.size)
    return id;
  struct span_facts facts = {0};
  if (span.is_branch)
    facts = examine_branch(unwinder->code, span);
  else
    facts.falls_through = pk_code_falls_through(unwinder->code, span.from, span.to);
  PK_PUSH(unwinder->facts, facts);
  return id;
}

static void unwind_range(struct pk_unwinder *unwinder, struct walk *walk, struct pk_span range,
                         uint64_t repeats) {
  if (range.from == PK_EXTERNAL_ADDRESS && range.to == PK_EXTERNAL_ADDRESS) {
    walk->oddities.paired_externals += 2;
    return;
  }
  if (range.from == PK_EXTERNAL_ADDRESS || range.to == PK_EXTERNAL_ADDRESS) {
    walk->oddities.unpaired_externals++;
    walk->is_broken = true;
    return;
  }
  uint32_t span = look_up(unwinder, range);
  if (unwinder->facts.data[span].falls_through)
    pk_tally_add(&unwinder->counts.tally, walk->stack, span, repeats);
  else
    walk->is_broken = true;
}

// A stack lacks the newest call if the sample was taken before the callee had set up its frame.
static void undo_call(const struct pk_stack_counts *counts, struct walk *walk, uint64_t call) {
  if (walk->stack == PK_EMPTY_STACK)
    return;
  if (pk_stack_top(counts, walk->stack) == call)
    walk->stack = pk_stack_pop(counts, walk->stack);
  else if (call == PK_EXTERNAL_ADDRESS)
    walk->oddities.stray_external_calls++;
  else
    walk->oddities.stray_calls++;
}

static void unwind_branch(struct pk_unwinder *unwinder, struct walk *walk, struct pk_span branch,
                          uint64_t repeats) {
  uint32_t span = look_up(unwinder, branch);
  const struct span_facts *facts = &unwinder->facts.data[span];
  if (walk->is_broken)
    walk->stack = PK_EMPTY_STACK;
  else if (facts->effect == CALLS)
    undo_call(&unwinder->counts, walk, branch.from);
  else if (facts->effect == RETURNS)
    walk->stack = pk_stack_push(&unwinder->counts, walk->stack, facts->call);
  if (branch.to != PK_EXTERNAL_ADDRESS)
    pk_tally_add(&unwinder->counts.tally,
                 branch.from == PK_EXTERNAL_ADDRESS ? PK_EMPTY_STACK : walk->stack, span, repeats);
}

static void add_oddities(struct oddities *sum, const struct oddities *added) {
  sum->branches += added->branches;
  sum->paired_externals += added->paired_externals;
  sum->unpaired_externals += added->unpaired_externals;
  sum->stray_calls += added->stray_calls;
  sum->stray_external_calls += added->stray_external_calls;
}

void pk_unwinder_add(struct pk_unwinder *unwinder, const struct pk_stack_sample *sample) {
  const struct pk_taken_branch *branches = sample->branches;
  struct walk walk = {.oddities.branches = sample->branch_count};
  for (size_t i = sample->caller_count; i--;)
    walk.stack = pk_stack_push(&unwinder->counts, walk.stack, sample->callers[i]);
  uint64_t hash =
      XXH3_64bits_withSeed(branches, sample->branch_count * sizeof *branches, walk.stack);

  for (size_t i = 0; i < sample->branch_count; i++) {
    if (i)
      unwind_range(unwinder, &walk, (struct pk_span){branches[i].to, branches[i - 1].from},
                   sample->repeats);
    unwind_branch(unwinder, &walk, (struct pk_span){branches[i].from, branches[i].to, true},
                  sample->repeats);
  }
  size_t distinct = unwinder->samples.keys.size;
  if (pk_idmap_intern(&unwinder->samples, hash) == distinct)
    add_oddities(&unwinder->oddities, &walk.oddities);
}

size_t pk_unwinder_count_samples(const struct pk_unwinder *unwinder) {
  return unwinder->samples.keys.size;
}

void pk_unwinder_finish(struct pk_unwinder *unwinder, struct pk_context_counters *counters) {
  // llvm-profgen counts all calls from outside the program as one call without a probe.
  bool is_truncated = pk_idmap_find(&unwinder->counts.calls, PK_EXTERNAL_ADDRESS) != PK_NO_ID;
  pk_count_by_context(&unwinder->counts, counters);
  pk_stack_counts_cleanup(&unwinder->counts);
  uint64_t contexts = 0;
  for (struct pk_tally_group group = {0}; pk_tally_next_group(&counters->tally, &group);)
    contexts++;

  const struct oddities *seen = &unwinder->oddities;
  pk_warn_of_share(is_truncated, contexts,
                   "of profiled contexts are truncated due to missing probe for call instruction.");
  pk_warn_of_share(seen->stray_external_calls, seen->branches,
                   "of branches'source is a call instruction but doesn't match call frame stack, "
                   "likely due to unwinding error of external frame.");
  pk_warn_of_share(seen->paired_externals, seen->branches,
                   "of branches containing paired external address.");
  pk_warn_of_share(seen->unpaired_externals, seen->branches,
                   "of branches containing external address but doesn't have another external "
                   "address to pair, likely due to interrupt jmp or broken perf script.");
  pk_warn_of_share(seen->stray_calls, seen->branches,
                   "of branches'source is a call instruction but doesn't match call frame stack, "
                   "likely due to frame in prolog/epilog.");
}

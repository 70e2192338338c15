#include "collector.h"

#include "../shares.h"
#include "blocks.h"

void pk_collector_cleanup(struct pk_collector *collector) {
  pk_buffer_cleanup(&collector->evidence);
  pk_counts_cleanup(&collector->ranges);
  pk_counts_cleanup(&collector->branches);
  pk_counts_cleanup(&collector->hits);
  pk_unwinder_free(collector->unwinder);
  pk_idmap_cleanup(&collector->bad_returns);
}

// Each end is kept as its distance from the start of the code.
static uint64_t pack_ends(uint64_t start, uint64_t from, uint64_t to) {
  return pk_pair(from == PK_EXTERNAL_ADDRESS ? UINT32_MAX : (uint32_t)(from - start),
                 to == PK_EXTERNAL_ADDRESS ? UINT32_MAX : (uint32_t)(to - start));
}

static struct pk_span unpack_ends(const struct pk_code *code, uint64_t key, bool is_branch) {
  uint64_t start = pk_code_facts(code)->start, from = key >> 32, to = (uint32_t)key;
  return (struct pk_span){.from = from == UINT32_MAX ? PK_EXTERNAL_ADDRESS : start + from,
                          .to = to == UINT32_MAX ? PK_EXTERNAL_ADDRESS : start + to,
                          .is_branch = is_branch};
}

struct pk_error *pk_collector_expect(struct pk_collector *collector, enum pk_sample_kind kind) {
  static const char *const descriptions[] = {[PK_TIMER_SAMPLES] = "no branches",
                                             [PK_BRANCH_SAMPLES] = "branches without stacks",
                                             [PK_STACK_SAMPLES] = "branches with stacks"};
  if (kind == PK_STACK_SAMPLES && collector->options->ignores_stacks)
    kind = PK_BRANCH_SAMPLES;
  if (collector->kind && collector->kind != kind) {
    struct pk_error *error =
        pk_error_new("it has %s and the inputs before it have %s, so their counts do not add up",
                     descriptions[kind], descriptions[collector->kind]);
    if (kind != PK_TIMER_SAMPLES && collector->kind != PK_TIMER_SAMPLES)
      error->hint = "--ignore-stack-samples uses only the branches";
    return error;
  }
  collector->kind = kind;
  return NULL;
}

static void add_sample(struct pk_collector *collector, const struct pk_stack_sample *sample) {
  struct pk_code *code = collector->counters->code;
  uint64_t start = pk_code_facts(code)->start;
  const struct pk_taken_branch *branches = sample->branches;
  for (size_t i = 1; i < sample->branch_count; i++)
    pk_counts_add(&collector->ranges, pack_ends(start, branches[i].to, branches[i - 1].from),
                  sample->repeats);
  if (collector->kind == PK_STACK_SAMPLES) {
    if (!collector->unwinder)
      collector->unwinder = pk_unwinder_new(code);
    pk_unwinder_add(collector->unwinder, sample);
    return;
  }
  for (size_t i = 0; i < sample->branch_count; i++)
    if (branches[i].to != PK_EXTERNAL_ADDRESS)
      pk_counts_add(&collector->branches, pack_ends(start, branches[i].from, branches[i].to),
                    sample->repeats);
}

void pk_collector_add(struct pk_collector *collector, const struct pk_sample_batch *batch) {
  size_t callers = 0, branches = 0;
  PK_FOR_EACH (sample, batch->samples) {
    add_sample(collector,
               &(struct pk_stack_sample){
                   .callers = sample->caller_count ? batch->callers.data + callers : NULL,
                   .caller_count = sample->caller_count,
                   .branches = batch->branches.data + branches,
                   .branch_count = sample->branch_count,
                   .repeats = sample->repeats,
               });
    callers += sample->caller_count;
    branches += sample->branch_count;
  }
  PK_FOR_EACH (hit, batch->hits)
    pk_counts_add(&collector->hits, hit->key, hit->value);
  PK_FOR_EACH (address, batch->bad_returns)
    pk_idmap_intern(&collector->bad_returns, *address);
  struct pk_sample_statistics *sum = &collector->statistics;
  pk_count_up(&sum->samples, batch->statistics.samples);
  pk_count_up(&sum->used, batch->statistics.used);
  pk_count_up(&sum->branchless, batch->statistics.branchless);
  sum->external_leaves += batch->statistics.external_leaves;
  collector->checked += batch->statistics.checked;
  collector->misfits += batch->statistics.misfits;
}

// The right binary has next to no misfits, and another one mostly misfits.
struct pk_error *pk_collector_end_input(struct pk_collector *collector, bool is_certain,
                                        const char *unit) {
  enum { FEWEST_MISFITS = 8 };
  uint64_t checked = collector->checked, misfits = collector->misfits;
  collector->checked = collector->misfits = 0;
  if (is_certain || misfits < FEWEST_MISFITS || misfits < checked / 4)
    return NULL;
  if (!unit)
    unit = collector->kind == PK_TIMER_SAMPLES ? "samples" : "branches";
  return pk_error_new("%s is not the program that was recorded: %" PRIu64 " of the %" PRIu64
                      " %s in its code do not fit its instructions",
                      collector->options->binary, misfits, checked, unit);
}

void pk_collector_report_map(struct pk_collector *collector, const char *path, uint64_t start) {
  if (collector->options->shows_maps)
    pk_put_format(collector->report, "Mmap: Binary %s loaded at 0x%" PRIx64 ": \n", path, start);
}

enum range_fault {
  OFF_BOUNDARY,
  IN_NO_FUNCTION,
  IN_SYMBOL_ONLY,
  CROSSES_FUNCTIONS,
  BLOCKED,
  FAULTS
};

static const struct {
  const char *summary, *detail;
} range_faults[FAULTS] = {
    [OFF_BOUNDARY] = {"of samples are from ranges that are not on instruction boundary.",
                      "Range is not on instruction boundary, likely due to profile and binary "
                      "mismatch."},
    [IN_NO_FUNCTION] = {"of samples are from ranges that do not belong to any functions.",
                        "Range does not belong to any functions, likely from PLT, .init or .fini "
                        "section."},
    [IN_SYMBOL_ONLY] = {"of samples are from ranges that belong to functions recovered from symbol "
                        "table.",
                        NULL},
    [CROSSES_FUNCTIONS] = {"of samples are from ranges that do cross function boundaries.",
                           "Fall through range should not cross function boundaries, likely due "
                           "to profile and binary mismatch."},
    [BLOCKED] = {"of samples are from ranges that have range start after or too far from range end "
                 "acrossing the unconditinal jmp.",
                 "Range start is after or too far from range end."},
};

// A bit for each fault.
static int find_faults(struct pk_code *code, struct pk_span range, bool is_valid) {
  if (range.from == PK_EXTERNAL_ADDRESS)
    return range.to == PK_EXTERNAL_ADDRESS ? 0 : 1 << OFF_BOUNDARY | 1 << IN_NO_FUNCTION;
  int faults = (pk_code_kind_at(code, range.to) == PK_INSTRUCTION_PLAIN) << OFF_BOUNDARY;
  const struct pk_code_range *home = pk_code_range_at(code, range.from);
  if (!home)
    return faults | 1 << IN_NO_FUNCTION;
  faults |= pk_code_lacks_debug_info(code, pk_code_function_at(code, range.from)) << IN_SYMBOL_ONLY;
  faults |= (range.to >= home->end) << CROSSES_FUNCTIONS;
  return faults | (range.to != PK_EXTERNAL_ADDRESS && !is_valid) << BLOCKED;
}

static void finish_ranges(struct pk_collector *collector) {
  struct pk_code *code = collector->counters->code;
  struct pk_tally *tally = &collector->counters->tally;
  uint64_t total = 0, sums[FAULTS] = {0};
  for (size_t i = 0; i < collector->ranges.counts.size; i++) {
    struct pk_span range = unpack_ends(code, collector->ranges.keys.keys.data[i], false);
    uint64_t count = collector->ranges.counts.data[i];
    bool is_valid = range.from != PK_EXTERNAL_ADDRESS && range.to != PK_EXTERNAL_ADDRESS &&
                    pk_code_falls_through(code, range.from, range.to);
    if (is_valid && !collector->unwinder)
      pk_tally_add(tally, 0, pk_tally_span(tally, range), count);
    pk_count_up(&total, count);
    int faults = find_faults(code, range, is_valid);
    for (int fault = 0; fault < FAULTS; fault++) {
      if (!(faults >> fault & 1))
        continue;
      pk_count_up(&sums[fault], count);
      if (collector->options->warns_in_detail && range_faults[fault].detail)
        pk_warn("[%8" PRIx64 ",%8" PRIx64 "]: %s", range.from, range.to,
                range_faults[fault].detail);
    }
  }
  for (int fault = 0; fault < FAULTS; fault++)
    pk_warn_of_share(sums[fault], total, range_faults[fault].summary);
}

static void warn_of_stacks(const struct pk_collector *collector) {
  pk_warn_of_share(collector->statistics.external_leaves, collector->statistics.samples,
                   "of samples have leaf external frame in call stack.");
  PK_FOR_EACH (address, collector->bad_returns.keys)
    if (collector->options->warns_in_detail)
      pk_warn("Truncated stack sample due to invalid return address at 0x%" PRIx64
              ", likely caused by frame pointer omission",
              *address);
  pk_warn_of_share(collector->bad_returns.keys.size, pk_unwinder_count_samples(collector->unwinder),
                   "of truncated stack samples due to invalid return address, likely caused by "
                   "frame pointer omission.");
}

void pk_collector_finish(struct pk_collector *collector) {
  struct pk_context_counters *counters = collector->counters;
  if (collector->unwinder)
    warn_of_stacks(collector);
  finish_ranges(collector);
  for (size_t i = 0; i < collector->branches.counts.size; i++) {
    struct pk_span branch =
        unpack_ends(counters->code, collector->branches.keys.keys.data[i], true);
    pk_tally_add(&counters->tally, 0, pk_tally_span(&counters->tally, branch),
                 collector->branches.counts.data[i]);
  }
  if (collector->unwinder) {
    if (!pk_code_uses_probes(counters->code))
      pk_code_prepare_frames(counters->code);
    pk_unwinder_finish(collector->unwinder, counters);
  }
  pk_estimate_blocks(counters->code, &collector->hits, &counters->tally);
}

// Each counter pass runs the whole program again, so only the first keeps its other events. A pass
// is known by its set of counters, and a program by the names of its kernels.
#include "recordings.h"

#include "profkit/rocm/trace/kernel_name.h"

#define KERNELS PK_ROC_ONLY(PK_ROC_KERNEL)
#define COUNTERS PK_ROC_ONLY(PK_ROC_COUNTER)

// 0 for a part without rows.
static uint64_t pass_of(const struct pk_roc_part *part) {
  uint64_t pass = part->rows ? part->source->counter_columns : 0;
  PK_FOR_EACH (name, part->counters.keys)
    pass += pk_roc_counter_mark(*name);
  return pass;
}

static struct pk_error *find_counters(struct pk_roc_recordings *recordings) {
  size_t count = 0;
  PK_ROC_FOR_EACH_PART (part, recordings)
    count += ((*part)->kinds & COUNTERS) != 0;
  PK_FOR_EACH (survey, recordings->surveys) {
    bool counts = false;
    PK_FOR_EACH (part, survey->parts)
      counts |= ((*part)->kinds & COUNTERS) != 0;
    if (count > 1 && counts)
      PK_TRY(pk_roc_survey_whole(recordings->sources, survey, NULL, NULL));
  }
  return NULL;
}

// Kernel names, each with the first pass that has it.
struct kernels {
  struct pk_strpool *names;
  struct pk_idmap ids;
  PK_VECTOR(uint64_t) passes;
};

static void kernels_cleanup(struct kernels *kernels) {
  pk_idmap_cleanup(&kernels->ids);
  free(kernels->passes.data);
}

// One run may have truncated its names, and rocprof adds a suffix.
static uint32_t bare_name(const struct kernels *kernels, uint64_t text) {
  struct pk_str name = pk_strpool_get(kernels->names, (uint32_t)text);
  pk_str_drop_suffix(&name, ".kd");
  return pk_strpool_intern(kernels->names, pk_roc_truncate_kernel(name));
}

static void add_kernels(struct kernels *kernels, const struct pk_roc_part *part, uint64_t pass) {
  PK_FOR_EACH (name, part->kernels.keys)
    if (pk_idmap_intern(&kernels->ids, bare_name(kernels, *name)) == kernels->passes.size)
      PK_PUSH(kernels->passes, pass);
}

// Whether another pass has had one of the part's kernels first. Every program has those of the
// runtime, so they tell only if the part has no others.
static bool ran_before(const struct kernels *kernels, const struct pk_roc_part *part,
                       uint64_t pass) {
  bool has_own = false, shares_runtime = false;
  PK_FOR_EACH (name, part->kernels.keys) {
    uint32_t bare = bare_name(kernels, *name), id = pk_idmap_find(&kernels->ids, bare);
    bool is_shared = id < kernels->passes.size && kernels->passes.data[id] != pass;
    if (pk_str_starts_with(pk_strpool_get(kernels->names, bare), PK_STR("__amd_rocclr_")))
      shares_runtime |= is_shared;
    else if (is_shared)
      return true;
    else
      has_own = true;
  }
  return shares_runtime && !has_own;
}

static bool is_trace(const struct pk_roc_part *part) {
  return (part->kinds & (KERNELS | COUNTERS)) == KERNELS;
}

// Counter files give the kernels' times only if no trace of their program does. Returns whether
// that leaves any that do.
static bool yield_to_traces(struct pk_roc_recordings *recordings) {
  PK_AUTO(kernels) traced = {.names = recordings->sources->names};
  PK_AUTO_FREE bool *has_trace = PK_NEW(bool, recordings->all.size);
  bool has_any_trace = false, has_others = false;
  PK_ROC_FOR_EACH_PART (part, recordings)
    if (is_trace(*part)) {
      add_kernels(&traced, *part, 0);
      has_any_trace = has_trace[(*part)->recording->id] = true;
    }
  PK_ROC_FOR_EACH_PART (each, recordings) {
    struct pk_roc_part *part = *each;
    if (part->kinds != (KERNELS | COUNTERS))
      continue;
    bool has_own_trace = has_trace[part->recording->id];
    if (has_own_trace || ran_before(&traced, part, 1)) {
      part->kinds = COUNTERS;
      part->repeated_kinds = !has_own_trace && part->source->file->is_named ? KERNELS : 0;
    } else {
      has_others = true;
    }
  }
  return has_any_trace && has_others;
}

static struct pk_error *survey_all_kernels(struct pk_roc_recordings *recordings) {
  PK_FOR_EACH (survey, recordings->surveys)
    if (survey->source->kinds & KERNELS)
      PK_TRY(pk_roc_survey_whole(recordings->sources, survey, NULL, NULL));
  pk_roc_place_new_parts(recordings);
  return NULL;
}

struct pk_error *pk_roc_choose_pass(struct pk_roc_recordings *recordings) {
  PK_TRY(find_counters(recordings));
  pk_roc_place_new_parts(recordings);
  if (yield_to_traces(recordings)) {
    // The samples may have missed the names that they share.
    PK_TRY(survey_all_kernels(recordings));
    yield_to_traces(recordings);
  }
  PK_AUTO_FREE bool *is_later = PK_NEW(bool, recordings->all.size);
  PK_AUTO(kernels) counted = {.names = recordings->sources->names};
  PK_ROC_FOR_EACH_PART (each, recordings) {
    struct pk_roc_part *part = *each;
    if (!(part->kinds & COUNTERS))
      continue;
    uint64_t pass = pass_of(part);
    if (!ran_before(&counted, part, pass)) {
      add_kernels(&counted, part, pass);
      continue;
    }
    is_later[part->recording->id] = true;
    part->repeated_kinds |= part->source->file->is_named ? part->kinds & KERNELS : 0;
    part->kinds = COUNTERS;
  }
  // The only kernel trace stays, whichever pass it came with.
  bool has_kernels_elsewhere = false;
  PK_ROC_FOR_EACH_PART (part, recordings)
    has_kernels_elsewhere |= (*part)->kinds & KERNELS && !is_later[(*part)->recording->id];
  PK_ROC_FOR_EACH_PART (each, recordings) {
    struct pk_roc_part *part = *each;
    if (has_kernels_elsewhere && part->kinds && is_later[part->recording->id]) {
      part->repeated_kinds |= part->kinds & PK_ROC_TIMED_KINDS;
      part->kinds &= ~part->repeated_kinds;
    }
  }
  return NULL;
}

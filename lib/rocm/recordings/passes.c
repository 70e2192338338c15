// Finds the counter passes of each program. A pass runs the whole program again with other
// counters, so only one of them keeps its traces. Two recordings are runs of one program if they
// follow one another on one host, with the same kernels and grid sizes on the same devices. Time:
// the square of the number of recordings with counters.
#include "profkit/rocm/trace/kernel_name.h"
#include "profkit/support/base/sort.h"
#include "spelling.h"
#include "steps.h"

#define KERNELS PK_ROC_ONLY(PK_ROC_KERNEL)
#define COUNTERS PK_ROC_ONLY(PK_ROC_COUNTER)

// A library that tunes itself may pick a few other kernels in each run.
enum { KERNELS_PER_DIFFERENCE = 10 };

// What the counter files, or else the kernel traces, of a recording say.
struct run {
  struct pk_roc_recording *recording;
  uint64_t counters; // the sum of pk_roc_hash over their names
  struct pk_roc_extent times, correlations;
  struct pk_idmap devices;
  struct pk_idmap names, kernels; // the latter with their sizes
  bool lacks_sizes, is_results;
  struct run *next_pass; // a list from the first
};

struct runs {
  struct run *data;
  size_t size, capacity;
};

static void runs_cleanup(struct runs *runs) {
  PK_FOR_EACH (run, *runs) {
    pk_idmap_cleanup(&run->devices);
    pk_idmap_cleanup(&run->names);
    pk_idmap_cleanup(&run->kernels);
  }
  free(runs->data);
}

static bool has_counters(const struct pk_roc_part *part) { return part->kinds & COUNTERS; }
static bool is_trace(const struct pk_roc_part *part) {
  return (part->kinds & (KERNELS | COUNTERS)) == KERNELS;
}
static bool has_timed_counters(const struct pk_roc_part *part) {
  return part->kinds == (KERNELS | COUNTERS);
}

static bool has_calls(const struct pk_roc_part *part) { return part->kinds & PK_ROC_HOST_KINDS; }
static bool is_workload_pass(const struct pk_roc_part *part) {
  return has_counters(part) && part->source->file->workload;
}
static bool is_loose_pass(const struct pk_roc_part *part) {
  return has_counters(part) && !part->source->file->workload;
}
// Only the ranks or passes that a sample has shown are known.
static bool is_mixed_workload_pass(const struct pk_roc_part *part) {
  return is_workload_pass(part) && part->survey->parts.size > 1;
}

typedef bool part_test(const struct pk_roc_part *part);

static bool has_part(const struct pk_roc_recording *recording, part_test *test) {
  PK_FOR_EACH (part, recording->parts)
    if (test(*part))
      return true;
  return false;
}

static size_t count_recordings(const struct pk_roc_recordings *recordings, part_test *test) {
  size_t count = 0;
  PK_FOR_EACH (recording, recordings->all)
    count += has_part(*recording, test);
  return count;
}

static struct pk_error *survey_in_full(struct pk_roc_recordings *recordings, part_test *test) {
  PK_FOR_EACH (survey, recordings->surveys) {
    bool is_wanted = false;
    PK_FOR_EACH (part, survey->parts)
      is_wanted |= test(*part);
    if (is_wanted)
      PK_TRY(pk_roc_survey_whole(recordings->sources, survey, NULL, NULL));
  }
  pk_roc_place_new_parts(recordings);
  return NULL;
}

// Every program has the kernels of the runtime, so these tell only if it has no others.
static void add_kernels(struct run *run, const struct pk_roc_part *part, struct pk_strpool *names,
                        bool of_runtime) {
  PK_FOR_EACH (kernel, part->kernels.keys) {
    // One run may have truncated its names, and rocprof adds a suffix.
    struct pk_str name = pk_strpool_get(names, (uint32_t)(*kernel >> 32));
    pk_str_drop_suffix(&name, ".kd");
    name = pk_roc_truncate_kernel(name);
    if (pk_str_starts_with(name, PK_STR("__amd_rocclr_")) != of_runtime)
      continue;
    uint32_t id = pk_strpool_intern(names, name), size = (uint32_t)*kernel;
    pk_idmap_intern(&run->names, id);
    pk_idmap_intern(&run->kernels, pk_pair(id, size));
    run->lacks_sizes |= size == PK_NO_ID;
  }
}

static void add_devices(struct run *run, const struct pk_roc_part *part,
                        const struct pk_strpool *names) {
  PK_FOR_EACH (text, part->devices.keys) {
    struct pk_str spelling = pk_strpool_get(names, (uint32_t)*text), type;
    const struct pk_roc_agent *agent = pk_roc_find_agent(names, run->recording, spelling);
    uint64_t number;
    if (pk_roc_split_spelling(spelling, &type, &number))
      pk_idmap_intern(&run->devices, agent ? agent->node : number);
  }
}

static struct run describe_run(struct pk_roc_recording *recording, part_test *test,
                               struct pk_strpool *names) {
  struct run run = {
      .recording = recording, .times = PK_ROC_NO_EXTENT, .correlations = PK_ROC_NO_EXTENT};
  PK_AUTO(pk_idmap) counters = {0};
  PK_FOR_EACH (part, recording->parts) {
    if (!test(*part))
      continue;
    pk_roc_extend(&run.times, (*part)->times);
    pk_roc_extend(&run.correlations, (*part)->correlations);
    add_devices(&run, *part, names);
    add_kernels(&run, *part, names, false);
    run.is_results |= (*part)->source->is_results;
    pk_idmap_intern(&counters, (*part)->source->counter_columns);
    PK_FOR_EACH (name, (*part)->counters.keys)
      pk_idmap_intern(&counters, pk_roc_hash(*name));
  }
  PK_FOR_EACH (hash, counters.keys)
    run.counters += *hash;
  PK_FOR_EACH (part, recording->parts)
    if (test(*part) && !run.names.keys.size)
      add_kernels(&run, *part, names, true);
  return run;
}

static struct runs describe_runs(const struct pk_roc_recordings *recordings, part_test *test) {
  struct runs runs = {0};
  PK_FOR_EACH (recording, recordings->all)
    if (has_part(*recording, test))
      PK_PUSH(runs, describe_run(*recording, test, recordings->sources->names));
  return runs;
}

static size_t count_missing(const struct pk_idmap *wanted, const struct pk_idmap *given) {
  size_t count = 0;
  PK_FOR_EACH (key, wanted->keys)
    count += pk_idmap_find(given, *key) == PK_NO_ID;
  return count;
}

static bool are_on_other_hosts(const struct pk_roc_recording *a, const struct pk_roc_recording *b) {
  return a->has_host_name && b->has_host_name && a->host != b->host;
}

// rocprof-compute gives all passes the times of one. No two processes start in the same nanosecond.
static bool ran_side_by_side(const struct run *a, const struct run *b) {
  return pk_roc_overlap(a->times, b->times) && a->times.first != b->times.first;
}

// A pass may be limited to some of the kernels. The results of rocprof number devices in a way of
// their own.
static bool runs_again(const struct run *run, const struct run *earlier) {
  bool can_compare_devices = run->is_results == earlier->is_results && earlier->devices.keys.size;
  if (are_on_other_hosts(run->recording, earlier->recording) || ran_side_by_side(run, earlier) ||
      (can_compare_devices && count_missing(&run->devices, &earlier->devices)))
    return false;
  bool by_name = run->lacks_sizes || earlier->lacks_sizes;
  const struct pk_idmap *kernels = by_name ? &run->names : &run->kernels;
  size_t missing = count_missing(kernels, by_name ? &earlier->names : &earlier->kernels);
  return kernels->keys.size && missing <= kernels->keys.size / KERNELS_PER_DIFFERENCE;
}

static bool add_as_pass(struct run *first, struct run *run) {
  struct run *last = first;
  for (struct run *pass = first; pass; last = pass, pass = pass->next_pass)
    if (pass->counters == run->counters || ran_side_by_side(pass, run))
      return false;
  if (!runs_again(run, first))
    return false;
  last->next_pass = run;
  return true;
}

static void leave_out_kinds(struct pk_roc_recording *recording, unsigned kinds) {
  PK_FOR_EACH (part, recording->parts) {
    // That a workload is replayed needs no warning.
    (*part)->repeated_kinds |= (*part)->source->file->workload ? 0 : (*part)->kinds & kinds;
    (*part)->kinds &= ~kinds;
  }
}

static int merit_of(const struct run *pass) {
  if (has_part(pass->recording, is_trace))
    return 3;
  if (!has_part(pass->recording, has_timed_counters))
    return 0;
  return has_part(pass->recording, has_calls) ? 2 : 1;
}

// The first pass that has a kernel trace stays, or else the first whose counters have times, and
// best with ranges. In a workload, the runs with the same counters are the ranks of one pass.
static void keep_one_pass(const struct run *first) {
  const struct run *kept = first;
  for (const struct run *pass = first; pass; pass = pass->next_pass)
    kept = merit_of(pass) > merit_of(kept) ? pass : kept;
  for (const struct run *pass = first; pass; pass = pass->next_pass) {
    pass->recording->program = first->recording->program;
    pass->recording->is_later_pass = pass->counters != kept->counters;
    if (pass->recording->is_later_pass)
      leave_out_kinds(pass->recording, PK_ROC_TIMED_KINDS);
  }
}

// A run that has more kernels goes first, so that those that were filtered can join it.
static uint64_t fewer_kernels(uint32_t id, const void *runs) {
  return UINT64_MAX - ((const struct run *)runs)[id].kernels.keys.size;
}

// Returns the first pass of each program.
static struct pk_id_vector link_passes(struct runs *runs) {
  PK_AUTO(pk_id_vector) order = {0};
  struct pk_id_vector firsts = {0};
  for (uint32_t id = 0; id < runs->size; id++)
    PK_PUSH(order, id);
  pk_sort_ids_by_key(order.data, order.size, fewer_kernels, runs->data);
  PK_FOR_EACH (id, order) {
    bool is_added = false;
    for (size_t i = 0; i < firsts.size && !is_added; i++)
      is_added = add_as_pass(&runs->data[firsts.data[i]], &runs->data[*id]);
    if (!is_added)
      PK_PUSH(firsts, *id);
  }
  return firsts;
}

static void group_passes(struct pk_roc_recordings *recordings) {
  PK_AUTO(runs) runs = describe_runs(recordings, is_loose_pass);
  PK_AUTO(pk_id_vector) firsts = link_passes(&runs);
  PK_FOR_EACH (first, firsts)
    keep_one_pass(&runs.data[*first]);
}

// A sample has shown all counters if it has shown each twice.
static bool has_poor_sample(const struct pk_roc_part *part) {
  return is_loose_pass(part) && !part->survey->is_whole &&
         (part->guid != PK_ROC_NONE || part->rows <= 2 * part->counters.keys.size);
}

// The samples settle which runs are passes if that gives all programs the same counters, and the
// passes of each start and end with the same ids. They do not tell which has the most kernels.
static bool do_samples_suffice(const struct pk_roc_recordings *recordings) {
  if (!recordings->sources->reads_only_counters || count_recordings(recordings, has_poor_sample))
    return false;
  PK_AUTO(runs) runs = describe_runs(recordings, is_loose_pass);
  PK_AUTO(pk_id_vector) firsts = link_passes(&runs);
  PK_AUTO(pk_idmap) counter_sets = {0};
  PK_FOR_EACH (id, firsts) {
    const struct run *first = &runs.data[*id];
    uint64_t counters = first->counters;
    for (const struct run *pass = first->next_pass; pass; pass = pass->next_pass) {
      counters += pass->counters;
      if (pk_roc_is_empty(pass->correlations) ||
          memcmp(&pass->correlations, &first->correlations, sizeof pass->correlations) != 0)
        return false;
    }
    pk_idmap_intern(&counter_sets, counters);
  }
  return counter_sets.keys.size == 1;
}

// All that a workload's folder has is of one program.
static void group_workloads(struct pk_roc_recordings *recordings) {
  PK_AUTO(runs) runs = describe_runs(recordings, is_workload_pass);
  PK_FOR_EACH (workload, recordings->sources->workloads) {
    struct run *first = NULL, **end = &first;
    PK_FOR_EACH (run, runs)
      if (run->recording->home->workload == *workload) {
        *end = run;
        end = &run->next_pass;
      }
    if (first)
      keep_one_pass(first);
  }
}

// Counter files give the kernels' times only if no trace of their program does.
static void yield_to_traces(struct pk_roc_recordings *recordings) {
  PK_AUTO(runs) counted = describe_runs(recordings, has_timed_counters);
  PK_AUTO(runs) traced = describe_runs(recordings, is_trace);
  PK_FOR_EACH (run, counted)
    PK_FOR_EACH (trace, traced)
      if (runs_again(run, trace))
        leave_out_kinds(run->recording, KERNELS);
}

static bool has_traces_and_counters(const struct pk_roc_recordings *recordings) {
  return count_recordings(recordings, has_timed_counters) && count_recordings(recordings, is_trace);
}

struct pk_error *pk_roc_find_passes(struct pk_roc_recordings *recordings) {
  pk_roc_place_new_parts(recordings);
  PK_TRY(survey_in_full(recordings, is_mixed_workload_pass));
  if (count_recordings(recordings, is_loose_pass) > 1 && !do_samples_suffice(recordings))
    PK_TRY(survey_in_full(recordings, is_loose_pass));
  PK_FOR_EACH (recording, recordings->all)
    if (has_part(*recording, is_trace))
      PK_FOR_EACH (part, (*recording)->parts)
        (*part)->kinds = has_timed_counters(*part) ? COUNTERS : (*part)->kinds;
  group_workloads(recordings);
  group_passes(recordings);
  if (recordings->sources->reads_only_counters)
    return NULL;
  if (has_traces_and_counters(recordings)) {
    PK_TRY(survey_in_full(recordings, has_timed_counters));
    yield_to_traces(recordings);
  }
  // The samples of the traces may have missed some kernels.
  if (has_traces_and_counters(recordings)) {
    PK_TRY(survey_in_full(recordings, is_trace));
    yield_to_traces(recordings);
  }
  return NULL;
}

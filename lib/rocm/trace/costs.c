// Kernels as a profile: each lies below its ranges and its call, on the thread that launched it.
#include "profkit/rocm/trace/models.h"

#include "functions.h"
#include "launch/attribution.h"
#include "profkit/support/base/diagnostics.h"

// Ranges that overlap without nesting, such as a server's requests, give nearly every kernel a
// stack of its own. Once the tree is this large, a stack that has too many of them keeps only those
// that nest.
enum { SMALL_TREE = 1 << 18, CROSSING_LIMIT = 8 };

struct position {
  uint32_t node, path;
};

struct frame {
  struct pk_roc_range range;
  struct position position;
};

struct adder {
  struct pk_roc_trace *trace;
  struct pk_thread_filter *threads;
  struct pk_profile *profile;
  uint32_t cost_column, calls_column;
  struct pk_remap functions;
  struct pk_idmap launchers; // lanes that have launched a kernel
  struct pk_id_vector roots; // by launcher

  // To count a range or call once, however many kernels and threads it has. Paths are numbered
  // apart from the profile's nodes, since threads that share a range have different roots.
  struct pk_idmap paths;              // by parent path and function
  struct pk_idmap visits;             // by path and lane
  struct pk_u64_vector latest_starts; // by visit
  struct pk_error *error;

  // The previous launch, which mostly has the same outer ranges.
  uint32_t root;
  PK_VECTOR(struct frame) stack;

  PK_VECTOR(struct pk_roc_range) nested; // room for a launch's ranges
  bool has_thinned_stacks;
};

static void adder_cleanup(struct adder *adder) {
  pk_remap_cleanup(&adder->functions);
  pk_idmap_cleanup(&adder->launchers);
  pk_id_vector_cleanup(&adder->roots);
  pk_idmap_cleanup(&adder->paths);
  pk_idmap_cleanup(&adder->visits);
  pk_u64_vector_cleanup(&adder->latest_starts);
  pk_error_free(adder->error);
  free(adder->stack.data);
  free(adder->nested.data);
}

static uint32_t find_root(struct adder *adder, const struct pk_roc_launch *launch) {
  uint32_t id = pk_idmap_intern(&adder->launchers, launch->lane);
  if (id < adder->roots.size)
    return adder->roots.data[id];
  uint64_t pid = pk_roc_process(adder->trace, launch->process)->pid;
  struct pk_str process_name = pk_roc_process_label(adder->trace, launch->process);
  bool has_thread = launch->thread != PK_ROC_NONE;
  struct pk_labels labels = {.process = pid == PK_ROC_NONE ? 0 : pid,
                             .thread = has_thread ? launch->thread : 0,
                             .process_name =
                                 pk_intern_text(adder->profile->functions, process_name),
                             .has_thread = has_thread};
  PK_PUSH(adder->roots, pk_profile_add_labels(adder->profile, labels));
  return PK_LAST(adder->roots);
}

static uint32_t find_child(struct adder *adder, uint32_t parent, uint32_t name, bool is_kernel) {
  struct pk_profile *profile = adder->profile;
  uint32_t function =
      pk_roc_function(adder->trace, profile->functions, &adder->functions, name, is_kernel);
  return pk_profile_child(profile, parent, pk_profile_add_entry(profile, function));
}

// The launches of one range or call of a lane come in a row.
static void enter(struct adder *adder, struct position *at, uint32_t name, uint32_t lane,
                  uint64_t start) {
  at->node = find_child(adder, at->node, name, false);
  at->path = pk_idmap_intern(&adder->paths, pk_pair(at->path, name));
  uint32_t visit = pk_idmap_intern(&adder->visits, pk_pair(at->path, lane));
  if (visit < adder->latest_starts.size && adder->latest_starts.data[visit] == start)
    return;
  PK_GROW_TO(adder->latest_starts, visit);
  adder->latest_starts.data[visit] = start;
  pk_profile_add(adder->profile, at->node, adder->calls_column, 1);
}

static struct pk_single_call describe_kernel(const struct adder *adder,
                                             const struct pk_roc_launch *launch) {
  struct pk_single_call call = {.duration = launch->duration,
                                .thread = launch->thread,
                                .has_thread = launch->thread != PK_ROC_NONE};
  const struct pk_u64_vector *origins = &adder->trace->selection.origins;
  uint32_t host = pk_roc_process(adder->trace, launch->process)->host;
  if (host < origins->size)
    call.start = launch->start - origins->data[host];
  return call;
}

// Takes out the ranges that end before one that began later, if there are too many.
static void thin_out(struct adder *adder, const struct pk_roc_range **ranges, size_t *count) {
  if (*count <= CROSSING_LIMIT || pk_calltree_size(&adder->profile->tree) < SMALL_TREE)
    return;
  adder->nested.size = 0;
  for (size_t i = 0; i < *count; i++) {
    while (adder->nested.size && PK_LAST(adder->nested).end < (*ranges)[i].end)
      adder->nested.size--;
    PK_PUSH(adder->nested, (*ranges)[i]);
  }
  if (*count - adder->nested.size <= CROSSING_LIMIT)
    return;
  *ranges = adder->nested.data;
  *count = adder->nested.size;
  adder->has_thinned_stacks = true;
}

static bool is_same_range(const struct pk_roc_range *a, const struct pk_roc_range *b) {
  return a->start == b->start && a->name == b->name && a->lane == b->lane;
}

static struct position enter_ranges(struct adder *adder, const struct pk_roc_launch *launch) {
  const struct pk_roc_range *ranges = launch->ranges;
  size_t count = launch->range_count, shared = 0;
  thin_out(adder, &ranges, &count);
  struct position at = {.node = find_root(adder, launch), .path = PK_NO_ID};
  while (at.node == adder->root && shared < PK_MIN(count, adder->stack.size) &&
         is_same_range(&adder->stack.data[shared].range, &ranges[shared]))
    shared++;
  adder->root = at.node;
  adder->stack.size = shared;
  if (shared)
    at = PK_LAST(adder->stack).position;
  for (size_t i = shared; i < count; i++) {
    enter(adder, &at, ranges[i].name, ranges[i].lane, ranges[i].start);
    PK_PUSH(adder->stack, (struct frame){ranges[i], at});
  }
  return at;
}

static void add_launch(void *context, const struct pk_roc_launch *launch) {
  struct adder *adder = context;
  if (!pk_keeps_thread(adder->threads, launch->thread))
    return;
  struct position at = enter_ranges(adder, launch);
  if (launch->call != PK_NO_ID)
    enter(adder, &at, launch->call, launch->lane, launch->call_start);
  uint32_t node = find_child(adder, at.node, launch->kernel, true);
  pk_profile_add(adder->profile, node, adder->cost_column, launch->duration);
  pk_profile_add(adder->profile, node, adder->calls_column, 1);
  if (!adder->error && adder->profile->has_single_calls)
    adder->error = pk_profile_add_single_call(adder->profile, node, describe_kernel(adder, launch));
}

bool pk_roc_is_counter_event(const struct pk_roc_trace *trace, const char *event) {
  return event && strcasecmp(event, "time") != 0 && strcasecmp(event, PK_CALLS) != 0 &&
         pk_roc_kinds_offered(trace) & PK_ROC_ONLY(PK_ROC_COUNTER);
}

struct pk_error *pk_roc_add_kernel_costs(struct pk_roc_trace *trace,
                                         struct pk_thread_filter *threads,
                                         struct pk_profile *profile) {
  PK_AUTO(adder) adder = {trace, threads, profile,
                          .calls_column = pk_profile_add_calls_column(profile)};
  bool counts = pk_roc_is_counter_event(trace, profile->event);
  struct pk_column_key cost = {PK_STR("time"), PK_UNIT_NANOSECONDS, "GPU", .is_default = true};
  if (counts)
    cost = (struct pk_column_key){pk_str_of(profile->event), PK_UNIT_COUNT, .is_default = true};
  PK_TRY(pk_profile_add_column(profile, cost, &adder.cost_column));
  profile->has_single_calls = !counts;
  if (profile->slowest.limit)
    PK_TRY(pk_roc_find_time_origins(trace));
  struct pk_roc_attribution attribution = {.take_launch = add_launch,
                                           .context = &adder,
                                           .counter = counts ? profile->event : NULL,
                                           .needs_ranges = trace->selection.keeps_to_own_thread,
                                           .provenance = &profile->provenance};
  PK_TRY(pk_roc_attribute(trace, &attribution));
  if (adder.has_thinned_stacks) {
    const char *loss = "Too many ranges overlap without nesting, so stacks keep only those that "
                       "nest, and the totals of the others are too low";
    pk_provenance_note(&profile->provenance, "%s.", loss);
    profile->provenance.shortfalls |= PK_MISSED_CALLERS;
    pk_warn("t%s; `roc-csv ranges` has them in full", loss + 1);
  }
  struct pk_error *error = adder.error;
  adder.error = NULL;
  return error;
}

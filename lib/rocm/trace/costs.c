// Kernels as a profile: each lies below its ranges and its call, on the thread that launched it.
#include "profkit/rocm/trace/models.h"

#include "attribution.h"
#include "functions.h"

struct adder {
  struct pk_roc_trace *trace;
  struct pk_thread_filter *threads;
  struct pk_profile *profile;
  uint32_t time_column, calls_column;
  struct pk_remap functions;
  struct pk_idmap launchers; // lanes that have launched a kernel
  struct pk_id_vector roots; // by launcher

  // To count a range or call once, however many kernels and threads it has. Paths are numbered
  // apart from the profile's nodes, since threads that share a range have different roots.
  struct pk_idmap paths;              // by parent path and function
  struct pk_idmap visits;             // by path and lane
  struct pk_u64_vector latest_starts; // by visit
  struct pk_error *error;
};

struct position {
  uint32_t node, path;
};

static void adder_cleanup(struct adder *adder) {
  pk_remap_cleanup(&adder->functions);
  pk_idmap_cleanup(&adder->launchers);
  pk_id_vector_cleanup(&adder->roots);
  pk_idmap_cleanup(&adder->paths);
  pk_idmap_cleanup(&adder->visits);
  pk_u64_vector_cleanup(&adder->latest_starts);
  pk_error_free(adder->error);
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

static void add_launch(void *context, const struct pk_roc_launch *launch) {
  struct adder *adder = context;
  if (!pk_keeps_thread(adder->threads, launch->thread))
    return;
  struct position at = {.node = find_root(adder, launch), .path = PK_NO_ID};
  for (size_t i = 0; i < launch->range_count; i++)
    enter(adder, &at, launch->ranges[i].name, launch->ranges[i].lane, launch->ranges[i].start);
  if (launch->call != PK_NO_ID)
    enter(adder, &at, launch->call, launch->lane, launch->call_start);
  uint32_t node = find_child(adder, at.node, launch->kernel, true);
  pk_profile_add(adder->profile, node, adder->time_column, launch->duration);
  pk_profile_add(adder->profile, node, adder->calls_column, 1);
  if (!adder->error)
    adder->error = pk_profile_add_single_call(adder->profile, node, describe_kernel(adder, launch));
}

struct pk_error *pk_roc_add_kernel_costs(struct pk_roc_trace *trace,
                                         struct pk_thread_filter *threads,
                                         struct pk_profile *profile) {
  PK_AUTO(adder) adder = {trace, threads, profile,
                          .calls_column = pk_profile_add_calls_column(profile)};
  struct pk_column_key time = {PK_STR("time"), PK_UNIT_NANOSECONDS, "GPU", .is_default = true};
  PK_TRY(pk_profile_add_column(profile, time, &adder.time_column));
  profile->has_single_calls = true;
  if (profile->slowest.limit)
    PK_TRY(pk_roc_find_time_origins(trace));
  struct pk_roc_attribution attribution = {.take_launch = add_launch,
                                           .context = &adder,
                                           .needs_ranges = trace->selection.keeps_to_own_thread};
  PK_TRY(pk_roc_attribute(trace, &attribution));
  struct pk_error *error = adder.error;
  adder.error = NULL;
  return error;
}

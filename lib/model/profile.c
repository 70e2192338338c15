#include "profkit/model/profile.h"

void pk_profile_cleanup(struct pk_profile *profile) {
  pk_provenance_cleanup(&profile->provenance);
  pk_calltree_cleanup(&profile->tree);
  pk_u64_vector_cleanup(&profile->path_hashes);
  free(profile->locations.data);
  pk_idmap_cleanup(&profile->places);
  pk_idmap_cleanup(&profile->location_ids);
  pk_strpool_free(profile->label_sets);
  pk_idmap_cleanup(&profile->threads);
  PK_FOR_EACH (column, profile->columns) {
    pk_u64_vector_cleanup(&column->self);
    pk_u64_vector_cleanup(&column->arc_totals);
  }
  free(profile->columns.data);
  free(profile->arcs.data);
  pk_idmap_cleanup(&profile->arc_ids);
  pk_idmap_cleanup(&profile->callers_in_runs);
  pk_remap_cleanup(&profile->runs_by_process);
  free(profile->saved_latencies.data);
  pk_latencies_cleanup(&profile->durations);
  pk_id_vector_cleanup(&profile->duration_nodes);
  pk_slowest_cleanup(&profile->slowest);
  free(profile->utilization.data);
  PK_FOR_EACH (table, profile->tables)
    pk_table_cleanup(&table->rows);
  free(profile->tables.data);
}

void pk_profile_forget_stacks(struct pk_profile *profile) {
  pk_calltree_cleanup(&profile->tree);
  pk_latencies_cleanup(&profile->durations);
  pk_idmap_cleanup(&profile->threads);
  profile->tree = (struct pk_calltree){0};
  profile->durations = (struct pk_latencies){0};
  profile->threads = (struct pk_idmap){0};
  profile->provenance.thread_count = profile->path_hashes.size = 0;
  PK_FOR_EACH (column, profile->columns)
    column->self.size = 0;
}

void pk_profile_start_run(struct pk_profile *profile) {
  profile->first_run = (uint32_t)profile->provenance.run_count + 1;
  profile->unlabelled_set = ~pk_profile_add_labels(profile, (struct pk_labels){0});
}

void pk_profile_end_run(struct pk_profile *profile) {
  profile->first_run = profile->unlabelled_set = 0;
  profile->runs_by_process.ids_plus_one.size = 0;
}

struct pk_error *pk_check_run_count(uint64_t count) {
  return count <= PK_RUN_LIMIT ? NULL : pk_error_new("there are more than %d runs", PK_RUN_LIMIT);
}

uint32_t pk_profile_number_run(struct pk_profile *profile, uint32_t run) {
  if (profile->first_run)
    run = profile->first_run + PK_MAX(run, 1) - 1;
  profile->provenance.run_count = PK_MAX(profile->provenance.run_count, run);
  return profile->details & PK_KEEP_RUNS ? run : 0;
}

uint32_t pk_profile_add_detailed_location(struct pk_profile *profile, struct pk_location location) {
  if (!(profile->details & PK_KEEP_LINES))
    location.line = location.file = 0;
  if (location.file == profile->functions->data[location.function].file)
    location.file = PK_NO_TEXT;
  location.is_inlined &= (profile->details & PK_KEEP_INLINING) != 0;
  uint32_t place = pk_idmap_intern(&profile->places, pk_pair(location.file, location.line));
  uint32_t id = pk_idmap_intern(&profile->location_ids,
                                pk_pair(location.function, 2 * place + location.is_inlined));
  if (id == profile->locations.size)
    PK_PUSH(profile->locations, location);
  return id;
}

static uint32_t intern_labels(struct pk_profile *profile, struct pk_labels labels) {
  return pk_strpool_intern(profile->label_sets,
                           (struct pk_str){(const char *)&labels, sizeof labels});
}

uint32_t pk_profile_add_labels(struct pk_profile *profile, struct pk_labels labels) {
  // The ids of processes and threads have 32 bits on every system that we read. Processes of two
  // hosts may share an id, and then differ in name.
  if (labels.has_thread) {
    size_t known = profile->threads.keys.size;
    uint64_t key = pk_pair((uint32_t)labels.process, (uint32_t)labels.thread) +
                   labels.process_name * UINT64_C(0x9e3779b97f4a7c15);
    profile->provenance.thread_count += pk_idmap_intern(&profile->threads, key) == known;
  }
  uint32_t run = pk_remap_get(&profile->runs_by_process, labels.process_name);
  labels.run = pk_profile_number_run(profile, run == PK_NO_ID ? labels.run : run);
  bool will_recount =
      profile->details & PK_RECOUNT_THREADS && profile->threads.keys.size <= PK_RECOUNT_LIMIT;
  if (!(profile->details & PK_KEEP_THREADS) && !will_recount)
    labels = (struct pk_labels){.run = labels.run};
  if (!profile->label_sets) {
    profile->label_sets = pk_strpool_new();
    intern_labels(profile, (struct pk_labels){0});
  }
  return pk_root_path(intern_labels(profile, labels)).node;
}

struct pk_labels pk_profile_labels(const struct pk_profile *profile, uint32_t root_set) {
  struct pk_labels labels = {0};
  if (root_set)
    memcpy(&labels, pk_strpool_get(profile->label_sets, root_set).data, sizeof labels);
  return labels;
}

uint32_t pk_profile_child(struct pk_profile *profile, uint32_t parent, uint32_t location) {
  struct pk_u64_vector *hashes = &profile->path_hashes;
  // A replay adds nodes to the tree by itself.
  if (PK_UNLIKELY(hashes->size < pk_calltree_size(&profile->tree)))
    pk_calltree_extend_hashes(&profile->tree, hashes);
  struct pk_path path = pk_is_root_parent(parent) ? pk_profile_root_path(profile, parent)
                                                  : (struct pk_path){hashes->data[parent], parent};
  path = pk_calltree_child(&profile->tree, path, location);
  if (path.node == hashes->size)
    PK_PUSH(*hashes, path.hash);
  return path.node;
}

struct pk_error *pk_profile_add_single_call(struct pk_profile *profile, uint32_t node,
                                            struct pk_single_call call) {
  if (profile->slowest.limit)
    pk_slowest_offer(profile, node, call);
  if (!(profile->details & PK_KEEP_DURATIONS))
    return NULL;
  profile->durations.keeps_percentiles = true;
  pk_latencies_add(&profile->durations, node, call.duration);
  return pk_latencies_settle(&profile->durations);
}

uint32_t pk_profile_add_arc(struct pk_profile *profile, struct pk_recorded_arc arc) {
  arc.run = pk_profile_number_run(profile, arc.run);
  // The callers of numbered runs count down, so that they meet no location.
  uint32_t caller =
      arc.run ? ~pk_idmap_intern(&profile->callers_in_runs, pk_pair(arc.run, arc.caller)) - 1
              : arc.caller;
  uint32_t id = pk_idmap_intern(&profile->arc_ids, pk_pair(caller, arc.callee));
  if (id == profile->arcs.size)
    PK_PUSH(profile->arcs, arc);
  else
    profile->arcs.data[id].calls = pk_add_capped(profile->arcs.data[id].calls, arc.calls);
  return id;
}

struct pk_id_vector pk_profile_list_functions(const struct pk_profile *profile) {
  PK_AUTO_FREE bool *is_used = PK_NEW(bool, profile->functions->size);
  for (uint32_t node = 0; node < pk_calltree_size(&profile->tree); node++)
    is_used[pk_node_function(profile, node)] = true;
  PK_FOR_EACH (arc, profile->arcs) {
    is_used[arc->callee] = true;
    if (arc->caller != PK_NO_ID)
      is_used[pk_profile_location(profile, arc->caller).function] = true;
  }
  struct pk_id_vector ids = {0};
  for (uint32_t function = 0; function < profile->functions->size; function++)
    if (is_used[function])
      PK_PUSH(ids, function);
  return ids;
}

#include "space.h"

// A lookup may have to go through all of these.
enum { GENERATION_LIMIT = 1000 };

static void histories_cleanup(struct pk_perf_histories *histories) {
  pk_idmap_cleanup(&histories->keys);
  PK_FOR_EACH (entries, histories->entries)
    free(entries->data);
  free(histories->entries.data);
}

void pk_perf_processes_cleanup(struct pk_perf_processes *processes) {
  free(processes->changes.data);
  PK_FOR_EACH (space, processes->spaces)
    pk_perf_space_free(*space);
  free((void *)processes->spaces.data);
  free((void *)processes->names.data);
  histories_cleanup(&processes->spaces_by_pid);
  histories_cleanup(&processes->names_by_tid);
}

static void extend_history(struct pk_perf_histories *histories, int32_t key, uint64_t moment,
                           size_t value) {
  uint32_t id = pk_idmap_intern(&histories->keys, (uint32_t)key);
  PK_GROW_TO(histories->entries, id);
  PK_PUSH(histories->entries.data[id], (struct pk_keyed){moment, value});
}

// SIZE_MAX if nothing holds yet.
static size_t look_up(const struct pk_perf_histories *histories, int32_t key, uint64_t moment) {
  uint32_t id = pk_idmap_find(&histories->keys, (uint32_t)key);
  if (id == PK_NO_ID)
    return SIZE_MAX;
  const struct pk_keyed *entries = histories->entries.data[id].data;
  size_t count = pk_count_keys_up_to(entries, histories->entries.data[id].size, moment);
  return count ? entries[count - 1].value : SIZE_MAX;
}

const char *pk_perf_thread_name(const struct pk_perf_processes *processes, int32_t tid,
                                uint64_t moment) {
  size_t name = look_up(&processes->names_by_tid, tid, moment);
  return name != SIZE_MAX ? processes->names.data[name] : tid ? NULL : "swapper";
}

struct pk_perf_view pk_perf_view_of(const struct pk_perf_processes *processes, int32_t pid,
                                    uint64_t moment) {
  size_t index = look_up(&processes->spaces_by_pid, pid, moment);
  if (index == SIZE_MAX)
    return (struct pk_perf_view){0};
  const struct pk_perf_space *space = processes->spaces.data[index];
  size_t count = pk_count_keys_up_to(space->moments.data, space->moments.size, moment);
  return count ? (struct pk_perf_view){space, count} : space->inherited;
}

static struct pk_perf_space *start_space(struct pk_perf_processes *processes,
                                         const struct pk_perf_change *change) {
  extend_history(&processes->spaces_by_pid, change->pid, change->moment, processes->spaces.size);
  PK_PUSH(processes->spaces, PK_NEW(struct pk_perf_space, 1));
  return PK_LAST(processes->spaces);
}

static void add_map(struct pk_perf_processes *processes, const struct pk_perf_change *change) {
  size_t index = look_up(&processes->spaces_by_pid, change->pid, change->moment);
  struct pk_perf_space *space =
      index == SIZE_MAX ? start_space(processes, change) : processes->spaces.data[index];
  PK_PUSH(space->maps, change->map);
  PK_PUSH(space->moments, (struct pk_keyed){change->moment});
}

static void name_thread(struct pk_perf_processes *processes, const struct pk_perf_change *change,
                        const char *name) {
  extend_history(&processes->names_by_tid, change->tid, change->moment, processes->names.size);
  PK_PUSH(processes->names, name);
}

static void fork_task(struct pk_perf_processes *processes, const struct pk_perf_change *change) {
  name_thread(processes, change,
              pk_perf_thread_name(processes, change->parent_tid, change->moment));
  if (change->pid == change->parent_pid)
    return;
  struct pk_perf_view inherited = pk_perf_view_of(processes, change->parent_pid, change->moment);
  struct pk_perf_space *space = start_space(processes, change);
  space->inherited = inherited;
  space->depth = inherited.space ? inherited.space->depth + 1 : 0;
}

static void apply(struct pk_perf_processes *processes, const struct pk_perf_change *change) {
  switch (change->kind) {
  case PK_PERF_MAPS:
    add_map(processes, change);
    break;
  case PK_PERF_EXECS:
    start_space(processes, change);
    name_thread(processes, change, change->name);
    break;
  case PK_PERF_RENAMES:
    name_thread(processes, change, change->name);
    break;
  case PK_PERF_FORKS:
    fork_task(processes, change);
    break;
  }
}

struct pk_error *pk_perf_processes_settle(struct pk_perf_processes *processes) {
  size_t count = processes->changes.size;
  PK_AUTO_FREE struct pk_perf_change *changes = processes->changes.data;
  PK_AUTO_FREE struct pk_keyed *order = PK_NEW(struct pk_keyed, count);
  memset(&processes->changes, 0, sizeof processes->changes);
  for (size_t i = 0; i < count; i++)
    order[i] = (struct pk_keyed){changes[i].moment, i};
  pk_sort_keyed(order, count);
  for (size_t i = 0; i < count; i++)
    apply(processes, &changes[order[i].value]);
  PK_FOR_EACH (space, processes->spaces) {
    if ((*space)->depth > GENERATION_LIMIT)
      return pk_error_new("more than %d generations of processes map code without an exec",
                          GENERATION_LIMIT);
    pk_perf_space_index(*space);
  }
  return NULL;
}

struct pk_perf_map_vector pk_perf_list_maps(const struct pk_perf_processes *processes) {
  struct pk_perf_map_vector maps = {0};
  PK_FOR_EACH (space, processes->spaces)
    PK_APPEND(maps, (*space)->maps.data, (*space)->maps.size);
  return maps;
}

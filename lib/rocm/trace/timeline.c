// Events are sorted by their start, and each takes the first lane of its group in which it fits.
#include "profkit/rocm/trace/models.h"

#include "../report/report.h"
#include "flows.h"

#include <inttypes.h>

#define FLOW_TARGETS (PK_ROC_ONLY(PK_ROC_KERNEL) | PK_ROC_ONLY(PK_ROC_COPY))

enum { LANE_LIMIT = 10000 };

struct slice {
  uint64_t end, correlation, dispatch, workgroups, bytes;
  uint32_t name, group;
  uint32_t kind, scope;
};

struct lane {
  uint32_t track;
  PK_VECTOR(struct pk_keyed) open; // end and name of each slice
};

// A thread, whose slices may nest, or a queue.
struct group {
  uint32_t process, name;
  uint64_t thread;
  bool nests;
  PK_VECTOR(struct lane) lanes;
};

struct player {
  struct pk_roc_trace *trace;
  struct pk_thread_filter *threads;
  struct pk_timeline *timeline;
  struct pk_sorter *sorter;
  struct pk_roc_flows flows;
  struct pk_id_set calls;
  struct pk_id_set launchers, kept_launchers; // only where threads are filtered
  PK_VECTOR(uint64_t) origins;                // by host
  PK_VECTOR(uint32_t) process_plus_one, name_plus_one;
  struct pk_strpool *group_ids;
  PK_VECTOR(struct group) groups;
  PK_VECTOR(struct pk_keyed) ends;  // a heap of end times, each with its group and lane
  PK_VECTOR(struct slice) together; // those that start at once
  struct pk_event_arguments arguments;
};

static void player_cleanup(struct player *player) {
  pk_sorter_free(player->sorter);
  pk_roc_flows_cleanup(&player->flows);
  pk_id_set_cleanup(&player->calls);
  pk_id_set_cleanup(&player->launchers);
  pk_id_set_cleanup(&player->kept_launchers);
  pk_strpool_free(player->group_ids);
  PK_FOR_EACH (group, player->groups) {
    PK_FOR_EACH (lane, group->lanes)
      free(lane->open.data);
    free(group->lanes.data);
  }
  void *vectors[] = {player->origins.data,       player->process_plus_one.data,
                     player->name_plus_one.data, player->groups.data,
                     player->ends.data,          player->together.data,
                     player->arguments.data};
  for (size_t i = 0; i < PK_COUNT(vectors); i++)
    free(vectors[i]);
}

static uint64_t launch_key(const struct player *player, const struct pk_roc_event *event) {
  return pk_roc_scoped_id(pk_roc_process(player->trace, event->process)->scope, event->correlation);
}

static struct pk_error *survey(void *context, const struct pk_roc_event *event) {
  struct player *player = context;
  uint32_t host = pk_roc_process(player->trace, event->process)->host;
  while (player->origins.size <= host)
    PK_PUSH(player->origins, UINT64_MAX);
  player->origins.data[host] = PK_MIN(player->origins.data[host], event->start);
  if (event->correlation == PK_ROC_NONE)
    return NULL;
  if (PK_ROC_ONLY(event->kind) & FLOW_TARGETS)
    pk_roc_flows_add_target(&player->flows, launch_key(player, event));
  else if (PK_ROC_ONLY(event->kind) & PK_ROC_API_CALLS)
    pk_id_set_add(&player->calls, launch_key(player, event));
  return NULL;
}

// Work that has no call carries the id of the range in which it was launched.
static bool can_launch(const struct player *player, enum pk_roc_kind kind, uint64_t id) {
  return PK_ROC_ONLY(kind) & PK_ROC_API_CALLS ||
         (kind == PK_ROC_MARKER && !pk_id_set_has(&player->calls, id));
}

static void put_group_name(struct pk_buffer *out, const struct pk_roc_trace *trace,
                           const struct pk_roc_event *event) {
  if (PK_ROC_ONLY(event->kind) & PK_ROC_HOST_KINDS) {
    if (event->thread == PK_ROC_NONE)
      pk_put(out, "host");
    else
      pk_put_format(out, "thread %" PRIu64, event->thread);
  } else if (event->kind == PK_ROC_KERNEL) {
    pk_put_str(out, pk_roc_text(trace, pk_roc_device(trace, event->device)->name));
    if (event->queue != PK_ROC_NONE)
      pk_put_format(out, " queue %" PRIu64, event->queue);
  } else if (event->kind == PK_ROC_COPY) {
    pk_put(out, "copies");
    if (event->source_device != PK_NO_ID)
      pk_put_format(out, " from %s to",
                    pk_roc_text(trace, pk_roc_device(trace, event->source_device)->name).data);
    pk_put_format(out, " %s", pk_roc_text(trace, pk_roc_device(trace, event->device)->name).data);
  } else {
    pk_put(out, "memory");
  }
}

static uint32_t find_group(struct player *player, const struct pk_roc_event *event) {
  bool is_host = PK_ROC_ONLY(event->kind) & PK_ROC_HOST_KINDS,
       is_kernel = event->kind == PK_ROC_KERNEL;
  bool has_devices = PK_ROC_ONLY(event->kind) & FLOW_TARGETS;
  const uint64_t key[] = {pk_pair(event->process, is_host       ? PK_ROC_HIP
                                                  : has_devices ? event->kind
                                                                : PK_ROC_ALLOCATION),
                          has_devices ? pk_pair(event->device, event->source_device) : 0,
                          is_host     ? event->thread
                          : is_kernel ? event->queue
                                      : 0};
  uint32_t id =
      pk_strpool_intern(player->group_ids, (struct pk_str){(const char *)key, sizeof key});
  if (id < player->groups.size)
    return id;
  PK_GROW_TO(player->process_plus_one, event->process);
  uint32_t *process = &player->process_plus_one.data[event->process];
  if (!*process)
    *process = 1 + pk_timeline_add_process(player->timeline,
                                           pk_roc_process(player->trace, event->process)->pid,
                                           pk_roc_process_label(player->trace, event->process));
  PK_AUTO(pk_buffer) name = {0};
  put_group_name(&name, player->trace, event);
  PK_PUSH(player->groups,
          (struct group){*process - 1,
                         pk_intern_text(player->timeline->functions, pk_buffer_str(&name)),
                         is_host ? event->thread : PK_ROC_NONE, is_host});
  return id;
}

// A kernel or copy goes with the thread of its call or range, which is met first.
static bool is_on_kept_thread(struct player *player, const struct pk_roc_event *event) {
  if (!player->threads->ids.keys.size || event->correlation == PK_ROC_NONE)
    return pk_keeps_thread(player->threads, event->thread);
  uint64_t id = launch_key(player, event);
  if (PK_ROC_ONLY(event->kind) & FLOW_TARGETS && pk_id_set_has(&player->launchers, id))
    return pk_id_set_has(&player->kept_launchers, id);
  bool is_kept = pk_keeps_thread(player->threads, event->thread);
  bool is_process_wide = event->kind == PK_ROC_MARKER && event->thread == PK_ROC_NONE;
  if (can_launch(player, event->kind, id) && !is_process_wide) {
    pk_id_set_add(&player->launchers, id);
    if (is_kept)
      pk_id_set_add(&player->kept_launchers, id);
  }
  return is_kept;
}

static struct pk_error *add_slice(void *context, const struct pk_roc_event *event) {
  struct player *player = context;
  if (!is_on_kept_thread(player, event))
    return NULL;
  const struct pk_roc_process process = *pk_roc_process(player->trace, event->process);
  PK_GROW_TO(player->name_plus_one, event->name);
  uint32_t *name = &player->name_plus_one.data[event->name];
  if (!*name)
    *name = pk_functions_add_name(player->timeline->functions,
                                  pk_roc_text(player->trace, event->name)) +
            1;
  uint64_t origin = player->origins.data[process.host];
  struct slice slice = {event->end - origin,       event->correlation, event->dispatch,
                        pk_roc_workgroups(event),  event->bytes,       *name - 1,
                        find_group(player, event), event->kind,        process.scope};
  return PK_SORTER_ADD(player->sorter, event->start - origin, slice);
}

static uint32_t find_lane(struct player *player, struct group *group, uint64_t end) {
  for (uint32_t i = 0; i < group->lanes.size; i++) {
    const struct lane *lane = &group->lanes.data[i];
    if (!lane->open.size || (group->nests && end <= PK_LAST(lane->open).key))
      return i;
  }
  PK_AUTO(pk_buffer) name = {0};
  pk_put_str(&name, pk_text(player->timeline->functions, group->name));
  if (group->lanes.size)
    pk_put_format(&name, " (lane %zu)", group->lanes.size + 1);
  bool is_thread = !group->lanes.size && group->thread != PK_ROC_NONE;
  PK_PUSH(group->lanes, (struct lane){pk_timeline_add_track(player->timeline, group->process,
                                                            is_thread ? group->thread : 0,
                                                            is_thread, pk_buffer_str(&name))});
  return (uint32_t)group->lanes.size - 1;
}

static void add_number(struct player *player, struct pk_str key, uint64_t number) {
  if (number != PK_ROC_NONE)
    PK_PUSH(player->arguments, (struct pk_argument){PK_ARGUMENT_NUMBER, key, .number = number});
}

static void gather_arguments(struct player *player, const struct slice *slice) {
  player->arguments.size = 0;
  add_number(player, PK_STR("correlation"), slice->correlation);
  add_number(player, PK_STR("dispatch"),
             slice->kind == PK_ROC_KERNEL ? slice->dispatch : PK_ROC_NONE);
  add_number(player, PK_STR("workgroups"), slice->workgroups);
  add_number(player, PK_STR("bytes"), slice->bytes);
  if (slice->correlation == PK_ROC_NONE)
    return;
  uint64_t id = pk_roc_scoped_id(slice->scope, slice->correlation);
  if (PK_ROC_ONLY(slice->kind) & FLOW_TARGETS)
    pk_roc_flows_begin_target(&player->flows, id, &player->arguments);
  else if (can_launch(player, slice->kind, id))
    pk_roc_flows_begin_call(&player->flows, id, &player->arguments);
}

static struct pk_error *end_slices_until(struct player *player, uint64_t time) {
  while (player->ends.size && player->ends.data[0].key <= time) {
    uint64_t place = player->ends.data[0].value;
    pk_heap_pop(player->ends.data, &player->ends.size);
    struct lane *lane = &player->groups.data[place >> 32].lanes.data[(uint32_t)place];
    struct pk_keyed open = lane->open.data[--lane->open.size];
    PK_TRY(pk_emit(player->timeline->sink,
                   &(struct pk_event){open.key, lane->track, (uint32_t)open.value, PK_END}));
  }
  return NULL;
}

static struct pk_error *begin_slice(struct player *player, uint64_t start,
                                    const struct slice *slice) {
  PK_TRY(end_slices_until(player, start));
  struct group *group = &player->groups.data[slice->group];
  uint32_t index = find_lane(player, group, slice->end);
  if (index >= LANE_LIMIT)
    return pk_error_new("more than %d events of one thread or queue overlap", LANE_LIMIT);
  struct lane *lane = &group->lanes.data[index];
  bool is_instant = slice->kind == PK_ROC_MARKER && slice->end == start;
  if (!is_instant) {
    PK_PUSH(lane->open, (struct pk_keyed){slice->end, slice->name});
    PK_RESERVE(player->ends, 1);
    pk_heap_push(player->ends.data, player->ends.size++,
                 (struct pk_keyed){slice->end, pk_pair(slice->group, index)});
  }
  gather_arguments(player, slice);
  return pk_emit(player->timeline->sink,
                 &(struct pk_event){start, lane->track, slice->name,
                                    is_instant ? PK_INSTANT : PK_BEGIN,
                                    (uint32_t)player->arguments.size, player->arguments.data});
}

// Calls come before the work that they launch, and outer slices before inner ones.
static int compare_slices(uint32_t a, uint32_t b, const void *context) {
  const struct slice *left = (const struct slice *)context + a,
                     *right = (const struct slice *)context + b;
  int order = PK_COMPARE(!(PK_ROC_ONLY(left->kind) & PK_ROC_HOST_KINDS),
                         !(PK_ROC_ONLY(right->kind) & PK_ROC_HOST_KINDS));
  order = order ? order : PK_COMPARE(right->end, left->end);
  return order ? order : PK_COMPARE(right->kind == PK_ROC_MARKER, left->kind == PK_ROC_MARKER);
}

static struct pk_error *begin_together(struct player *player, uint64_t start) {
  size_t count = player->together.size;
  player->together.size = 0;
  if (count == 1)
    return begin_slice(player, start, player->together.data);
  PK_AUTO_FREE uint32_t *order = pk_sorted_ids(count, compare_slices, player->together.data);
  for (size_t i = 0; i < count; i++)
    PK_TRY(begin_slice(player, start, &player->together.data[order[i]]));
  return NULL;
}

struct pk_error *pk_roc_emit_timeline(struct pk_roc_trace *trace, unsigned kinds,
                                      struct pk_thread_filter *threads,
                                      struct pk_timeline *timeline) {
  PK_AUTO(player) player = {trace, threads, timeline, pk_sorter_new(),
                            .group_ids = pk_strpool_new()};
  timeline->is_in_order = true;
  PK_TRY(pk_roc_scan(trace, &(struct pk_roc_query){PK_ROC_TIMED_KINDS, PK_ROC_LINKS,
                                                   PK_ROC_ALL_FILTERS, survey, &player}));
  PK_TRY(pk_roc_require(trace, kinds));
  PK_TRY(pk_roc_scan(trace, &(struct pk_roc_query){kinds, PK_ROC_EVERYTHING, PK_ROC_ALL_FILTERS,
                                                   add_slice, &player}));
  for (uint64_t start = 0, next = 0;; start = next) {
    struct slice slice;
    bool has_slice;
    PK_TRY(pk_sorter_next_struct(player.sorter, &next, &slice, &has_slice));
    if (!has_slice || next != start)
      PK_TRY(begin_together(&player, start));
    if (!has_slice)
      return end_slices_until(&player, UINT64_MAX);
    PK_PUSH(player.together, slice);
  }
}

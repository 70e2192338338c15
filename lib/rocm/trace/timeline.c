// Events are sorted by their start, and each takes the first lane of its group in which it fits.
#include "profkit/rocm/trace/models.h"

#include "flows.h"
#include "functions.h"
#include "profkit/support/io/sorter.h"
#include "state.h"

#include <inttypes.h>

#define FLOW_TARGETS (PK_ROC_ONLY(PK_ROC_KERNEL) | PK_ROC_ONLY(PK_ROC_COPY))

enum { LANE_LIMIT = 10000 };

struct slice {
  uint64_t end, correlation, dispatch, workgroups, bytes;
  uint32_t name, group;
  uint16_t kind, is_annotation;
  uint32_t scope;
};

struct lane {
  uint32_t track;
  PK_VECTOR(struct pk_keyed) open; // end and name of each slice
};

// A thread, whose slices may nest, or a queue.
struct group {
  uint32_t process, name;
  uint64_t thread;
  enum pk_track_kind kind; // only the host's slices nest
  bool has_one_stack;      // slices that cross are cut, rather than given another lane
  PK_VECTOR(struct lane) lanes;
};

struct emitter {
  struct pk_roc_trace *trace;
  struct pk_thread_filter *threads;
  struct pk_timeline *timeline;
  struct pk_sorter *sorter;
  struct pk_roc_flows flows;
  struct pk_id_set calls;
  struct pk_id_set launchers, kept_launchers; // only where threads are filtered
  struct pk_u64_vector origins;               // by host
  struct pk_remap processes, functions;
  struct pk_strpool *group_ids;
  PK_VECTOR(struct group) groups;
  PK_VECTOR(struct pk_keyed) ends;  // a heap of end times, each with its group and lane
  PK_VECTOR(struct slice) together; // those that start at once
  struct pk_event_arguments arguments;
  bool is_host_only;
};

static void emitter_cleanup(struct emitter *emitter) {
  pk_sorter_free(emitter->sorter);
  pk_roc_flows_cleanup(&emitter->flows);
  pk_id_set_cleanup(&emitter->calls);
  pk_id_set_cleanup(&emitter->launchers);
  pk_id_set_cleanup(&emitter->kept_launchers);
  pk_strpool_free(emitter->group_ids);
  PK_FOR_EACH (group, emitter->groups) {
    PK_FOR_EACH (lane, group->lanes)
      free(lane->open.data);
    free(group->lanes.data);
  }
  free(emitter->groups.data);
  pk_u64_vector_cleanup(&emitter->origins);
  pk_remap_cleanup(&emitter->processes);
  pk_remap_cleanup(&emitter->functions);
  free(emitter->ends.data);
  free(emitter->together.data);
  pk_event_arguments_cleanup(&emitter->arguments);
}

static uint64_t launch_key(const struct emitter *emitter, const struct pk_roc_event *event) {
  return pk_roc_scoped_id(pk_roc_process(emitter->trace, event->process)->scope,
                          event->correlation);
}

static struct pk_error *survey(void *context, const struct pk_roc_event *event) {
  struct emitter *emitter = context;
  uint32_t host = pk_roc_process(emitter->trace, event->process)->host;
  while (emitter->origins.size <= host)
    PK_PUSH(emitter->origins, UINT64_MAX);
  emitter->origins.data[host] = PK_MIN(emitter->origins.data[host], event->start);
  if (event->correlation == PK_ROC_NONE)
    return NULL;
  if (PK_ROC_ONLY(event->kind) & FLOW_TARGETS)
    pk_roc_flows_add_target(&emitter->flows, launch_key(emitter, event));
  else if (PK_ROC_ONLY(event->kind) & PK_ROC_API_CALLS)
    pk_id_set_add(&emitter->calls, launch_key(emitter, event));
  return NULL;
}

// Work that has no call carries the id of the range in which it was launched.
static bool can_launch(const struct emitter *emitter, enum pk_roc_kind kind, uint64_t id) {
  return PK_ROC_ONLY(kind) & PK_ROC_API_CALLS ||
         (kind == PK_ROC_MARKER && !pk_id_set_has(&emitter->calls, id));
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
    else if (event->stream != PK_ROC_NONE)
      pk_put_format(out, " stream %" PRIu64, event->stream);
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

// PyTorch gives streams, and no queues.
static uint64_t queue_or_stream(const struct pk_roc_event *kernel) {
  return kernel->queue == PK_ROC_NONE ? kernel->stream : kernel->queue;
}

static uint32_t find_group(struct emitter *emitter, const struct pk_roc_event *event) {
  bool is_host = PK_ROC_ONLY(event->kind) & PK_ROC_HOST_KINDS,
       is_kernel = event->kind == PK_ROC_KERNEL;
  bool has_devices = PK_ROC_ONLY(event->kind) & FLOW_TARGETS;
  const uint64_t key[] = {pk_pair(event->process, is_host       ? PK_ROC_HIP
                                                  : has_devices ? event->kind
                                                                : PK_ROC_ALLOCATION),
                          has_devices ? pk_pair(event->device, event->source_device) : 0,
                          is_host     ? event->thread
                          : is_kernel ? queue_or_stream(event)
                                      : 0};
  uint32_t id =
      pk_strpool_intern(emitter->group_ids, (struct pk_str){(const char *)key, sizeof key});
  if (id < emitter->groups.size)
    return id;
  uint32_t process = pk_remap_get(&emitter->processes, event->process);
  if (process == PK_NO_ID) {
    uint64_t pid = pk_roc_process(emitter->trace, event->process)->pid;
    process = pk_timeline_add_process(emitter->timeline, pid == PK_ROC_NONE ? 0 : pid,
                                      pk_roc_process_label(emitter->trace, event->process));
    pk_remap_set(&emitter->processes, event->process, process);
  }
  PK_AUTO(pk_buffer) name = {0};
  put_group_name(&name, emitter->trace, event);
  enum pk_track_kind device_kind = is_kernel ? PK_TRACK_KERNELS : PK_TRACK_OTHER;
  PK_PUSH(
      emitter->groups,
      (struct group){.process = process,
                     .name = pk_intern_text(emitter->timeline->functions, pk_buffer_str(&name)),
                     .thread = is_host ? event->thread : PK_ROC_NONE,
                     .kind = is_host ? PK_TRACK_HOST : device_kind,
                     .has_one_stack = emitter->is_host_only &&
                                      pk_roc_process(emitter->trace, event->process)->is_pytorch});
  return id;
}

// A kernel or copy goes with the thread of its call or range, which is met first.
static bool is_on_kept_thread(struct emitter *emitter, const struct pk_roc_event *event) {
  if (!emitter->threads->ids.keys.size || event->correlation == PK_ROC_NONE)
    return pk_keeps_thread(emitter->threads, event->thread);
  uint64_t id = launch_key(emitter, event);
  if (PK_ROC_ONLY(event->kind) & FLOW_TARGETS && pk_id_set_has(&emitter->launchers, id))
    return pk_id_set_has(&emitter->kept_launchers, id);
  bool is_kept = pk_keeps_thread(emitter->threads, event->thread);
  bool is_process_wide = event->kind == PK_ROC_MARKER && event->thread == PK_ROC_NONE;
  if (can_launch(emitter, event->kind, id) && !is_process_wide) {
    pk_id_set_add(&emitter->launchers, id);
    if (is_kept)
      pk_id_set_add(&emitter->kept_launchers, id);
  }
  return is_kept;
}

static struct pk_error *add_slice(void *context, const struct pk_roc_event *event) {
  struct emitter *emitter = context;
  if (!is_on_kept_thread(emitter, event))
    return NULL;
  const struct pk_roc_process process = *pk_roc_process(emitter->trace, event->process);
  uint64_t origin = emitter->origins.data[process.host];
  struct slice slice = {
      .end = event->end - origin,
      .correlation = event->correlation,
      .dispatch = event->dispatch,
      .workgroups = pk_roc_workgroups(event),
      .bytes = event->bytes,
      .name = pk_roc_function(emitter->trace, emitter->timeline->functions, &emitter->functions,
                              event->name, event->kind == PK_ROC_KERNEL),
      .group = find_group(emitter, event),
      .kind = (uint16_t)event->kind,
      .is_annotation = pk_str_equal(pk_roc_text(emitter->trace, event->domain),
                                    pk_str_of(pk_roc_kinds[PK_ROC_MARKER].domain)),
      .scope = process.scope};
  // A range that began during the warm-up must not get that time for its own.
  uint64_t start = event->start;
  if (event->kind == PK_ROC_MARKER)
    start = PK_MAX(start, pk_roc_warm_up_end(&emitter->trace->selection.warm_up, event->process));
  return PK_SORTER_ADD(emitter->sorter, start - origin, slice);
}

static uint32_t find_lane(struct emitter *emitter, struct group *group, uint64_t end) {
  for (uint32_t i = 0; i < group->lanes.size; i++) {
    const struct lane *lane = &group->lanes.data[i];
    if (!lane->open.size || (group->kind == PK_TRACK_HOST && end <= PK_LAST(lane->open).key))
      return i;
  }
  PK_AUTO(pk_buffer) name = {0};
  pk_put_str(&name, pk_text(emitter->timeline->functions, group->name));
  if (group->lanes.size)
    pk_put_format(&name, " (lane %zu)", group->lanes.size + 1);
  bool is_thread = !group->lanes.size && group->thread != PK_ROC_NONE;
  PK_PUSH(group->lanes, (struct lane){pk_timeline_add_track(emitter->timeline, group->process,
                                                            is_thread ? group->thread : 0,
                                                            is_thread, pk_buffer_str(&name))});
  PK_LAST(emitter->timeline->tracks).kind = group->kind;
  return (uint32_t)group->lanes.size - 1;
}

static void add_number(struct emitter *emitter, struct pk_str key, uint64_t number) {
  if (number != PK_ROC_NONE)
    PK_PUSH(emitter->arguments, (struct pk_argument){PK_ARGUMENT_NUMBER, key, .number = number});
}

static void gather_arguments(struct emitter *emitter, const struct slice *slice) {
  emitter->arguments.size = 0;
  add_number(emitter, PK_STR("correlation"), slice->correlation);
  add_number(emitter, PK_STR("dispatch"),
             slice->kind == PK_ROC_KERNEL ? slice->dispatch : PK_ROC_NONE);
  add_number(emitter, PK_STR("workgroups"), slice->workgroups);
  add_number(emitter, PK_STR("bytes"), slice->bytes);
  if (slice->correlation == PK_ROC_NONE)
    return;
  uint64_t id = pk_roc_scoped_id(slice->scope, slice->correlation);
  if (PK_ROC_ONLY(slice->kind) & FLOW_TARGETS)
    pk_roc_flows_begin_target(&emitter->flows, id, &emitter->arguments);
  else if (can_launch(emitter, slice->kind, id))
    pk_roc_flows_begin_call(&emitter->flows, id, &emitter->arguments);
}

static struct pk_error *end_slice(struct emitter *emitter, struct lane *lane, uint64_t time) {
  uint32_t name = (uint32_t)lane->open.data[--lane->open.size].value;
  return pk_emit(emitter->timeline->sink, &(struct pk_event){time, lane->track, name, PK_END});
}

static struct pk_error *end_slices_until(struct emitter *emitter, uint64_t time) {
  while (emitter->ends.size && emitter->ends.data[0].key <= time) {
    struct pk_keyed due = emitter->ends.data[0];
    pk_heap_pop(emitter->ends.data, &emitter->ends.size);
    struct lane *lane = &emitter->groups.data[due.value >> 32].lanes.data[(uint32_t)due.value];
    // A slice that was cut has ended already.
    if (lane->open.size && PK_LAST(lane->open).key == due.key)
      PK_TRY(end_slice(emitter, lane, due.key));
  }
  return NULL;
}

// In PyTorch an annotation begins within the frame of `__enter__` and ends within that of
// `__exit__`. Those frames are cut, since a second lane would count the annotation's time twice.
static struct pk_error *fit_on_stack(struct emitter *emitter, struct lane *lane, uint64_t start,
                                     struct slice *slice) {
  while (slice->is_annotation && lane->open.size && PK_LAST(lane->open).key < slice->end)
    PK_TRY(end_slice(emitter, lane, start));
  if (lane->open.size)
    slice->end = PK_MIN(slice->end, PK_LAST(lane->open).key);
  return NULL;
}

static struct pk_error *begin_slice(struct emitter *emitter, uint64_t start, struct slice *slice) {
  PK_TRY(end_slices_until(emitter, start));
  struct group *group = &emitter->groups.data[slice->group];
  if (group->has_one_stack && group->lanes.size)
    PK_TRY(fit_on_stack(emitter, group->lanes.data, start, slice));
  uint32_t index = find_lane(emitter, group, slice->end);
  if (index >= LANE_LIMIT)
    return pk_error_new("more than %d events of one thread or queue overlap", LANE_LIMIT);
  struct lane *lane = &group->lanes.data[index];
  bool is_instant = slice->kind == PK_ROC_MARKER && slice->end == start;
  if (!is_instant) {
    PK_PUSH(lane->open, (struct pk_keyed){slice->end, slice->name});
    PK_RESERVE(emitter->ends, 1);
    pk_heap_push(emitter->ends.data, emitter->ends.size++,
                 (struct pk_keyed){slice->end, pk_pair(slice->group, index)});
  }
  gather_arguments(emitter, slice);
  return pk_emit(emitter->timeline->sink,
                 &(struct pk_event){start, lane->track, slice->name,
                                    is_instant ? PK_INSTANT : PK_BEGIN,
                                    (uint32_t)emitter->arguments.size, emitter->arguments.data});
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

static struct pk_error *begin_together(struct emitter *emitter, uint64_t start) {
  size_t count = emitter->together.size;
  emitter->together.size = 0;
  if (count == 1)
    return begin_slice(emitter, start, emitter->together.data);
  PK_AUTO_FREE uint32_t *order = pk_sorted_ids(count, compare_slices, emitter->together.data);
  for (size_t i = 0; i < count; i++)
    PK_TRY(begin_slice(emitter, start, &emitter->together.data[order[i]]));
  return NULL;
}

struct pk_error *pk_roc_emit_timeline(struct pk_roc_trace *trace, unsigned kinds,
                                      struct pk_thread_filter *threads,
                                      struct pk_timeline *timeline) {
  PK_AUTO(emitter) emitter = {trace,
                              threads,
                              timeline,
                              pk_sorter_new(),
                              .group_ids = pk_strpool_new(),
                              .is_host_only = kinds == PK_ROC_HOST_KINDS};
  timeline->is_in_order = true;
  PK_TRY(pk_roc_scan(trace, &(struct pk_roc_query){PK_ROC_TIMED_KINDS, PK_ROC_LINKS,
                                                   PK_ROC_ALL_FILTERS, survey, &emitter}));
  PK_TRY(pk_roc_require(trace, kinds));
  PK_TRY(pk_roc_scan(trace, &(struct pk_roc_query){kinds, PK_ROC_EVERYTHING,
                                                   PK_ROC_ALL_FILTERS - PK_ROC_BY_STEP, add_slice,
                                                   &emitter}));
  for (uint64_t start = 0, next = 0;; start = next) {
    struct slice slice;
    bool has_slice;
    PK_TRY(pk_sorter_next_struct(emitter.sorter, &next, &slice, &has_slice));
    if (!has_slice || next != start)
      PK_TRY(begin_together(&emitter, start));
    if (!has_slice)
      return end_slices_until(&emitter, UINT64_MAX);
    PK_PUSH(emitter.together, slice);
  }
}

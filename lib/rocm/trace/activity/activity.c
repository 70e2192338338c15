#include "activity.h"

#include "../launch/join.h"

// Sorted by its start. Where launches are not needed, it is stored without them.
struct interval {
  uint64_t end;
  uint32_t device, process, name;
  uint16_t work, is_selected;
  struct {
    uint64_t call_end;
    uint32_t lane, step; // each may be PK_NO_ID
  } launch;
};

struct reading {
  struct pk_roc_trace *trace;
  struct pk_roc_activity *activity;
  struct pk_sorter *sorter;
  unsigned ignored_filters;
  size_t stored_size;         // of an interval
  struct pk_remap directions; // by the name of a copy
};

static void reading_cleanup(struct reading *reading) { pk_remap_cleanup(&reading->directions); }

void pk_roc_activity_cleanup(struct pk_roc_activity *activity) {
  free(activity->devices.data);
  free(activity->gaps.data);
}

static struct pk_error *store(struct reading *reading, uint64_t start,
                              const struct interval *interval) {
  return pk_sorter_add(reading->sorter, start,
                       (struct pk_str){(const char *)interval, reading->stored_size});
}

static bool mentions(const char *name, const char *long_form, const char *short_form) {
  return strcasestr(name, long_form) || strcasestr(name, short_form);
}

enum { TO_HOST = 1, FROM_HOST = 2 };

static unsigned direction_of(struct reading *reading, uint32_t name) {
  uint32_t known = pk_remap_get(&reading->directions, name);
  if (known != PK_NO_ID)
    return known;
  const char *text = pk_roc_text(reading->trace, name).data;
  return pk_remap_set(&reading->directions, name,
                      (mentions(text, "_TO_HOST", "ToHost") ? TO_HOST : 0) |
                          (mentions(text, "HOST_TO_", "HostTo") ? FROM_HOST : 0));
}

// A copy occupies the GPU at each of its ends.
static struct pk_error *read_copy(struct reading *reading, const struct pk_roc_event *event) {
  struct pk_roc_window part = pk_roc_clip(reading->trace, event);
  struct interval interval = {part.to, event->device, event->process, event->name, PK_WORK_COPY};
  unsigned direction = direction_of(reading, event->name);
  bool to_host = direction & TO_HOST, from_host = direction & FROM_HOST;
  bool has_source = event->source_device != PK_NO_ID && event->source_device != event->device;
  if (!to_host || (!has_source && !from_host))
    PK_TRY(store(reading, part.from, &interval));
  interval.device = event->source_device;
  return has_source && !from_host ? store(reading, part.from, &interval) : NULL;
}

// Returns the start.
static uint64_t describe_kernel(struct reading *reading, const struct pk_roc_event *event,
                                struct interval *interval) {
  struct pk_roc_trace *trace = reading->trace;
  struct pk_roc_window part = pk_roc_clip(trace, event);
  bool is_collective = pk_roc_is_collective(&trace->categories, event->name);
  *interval =
      (struct interval){.end = part.to,
                        .device = event->device,
                        .process = event->process,
                        .name = event->name,
                        .work = is_collective ? PK_WORK_COLLECTIVE : PK_WORK_COMPUTE,
                        .is_selected = !reading->ignored_filters || pk_roc_selects(trace, event, 0),
                        .launch = {.lane = PK_NO_ID, .step = PK_NO_ID}};
  return part.from;
}

static struct pk_error *read_event(void *context, const struct pk_roc_event *event) {
  struct reading *reading = context;
  if (event->kind == PK_ROC_COPY)
    return read_copy(reading, event);
  struct interval interval;
  uint64_t start = describe_kernel(reading, event, &interval);
  return store(reading, start, &interval);
}

static struct pk_error *find_step(struct reading *reading,
                                  const struct pk_roc_launch_endpoint *kernel,
                                  const struct pk_roc_launch_endpoint *call, uint32_t *step) {
  struct pk_roc_steps *steps = reading->activity->steps;
  if (call) {
    steps->origins.has_linked = true;
    *step = pk_roc_find_step(steps, call->process, call->start, call->start);
    return NULL;
  }
  // Kernels without an id come during the join's scan, and all others after it.
  if (kernel->correlation != PK_ROC_NONE)
    PK_TRY(pk_roc_origins_read_markers(&steps->origins, reading->trace));
  struct pk_roc_origin origin = {kernel->start, kernel->end, kernel->thread, kernel->process};
  if (pk_roc_infer_origin(&steps->origins, reading->trace, kernel->correlation, &origin))
    *step = pk_roc_find_step(steps, origin.process, origin.start, origin.end);
  return NULL;
}

static struct pk_error *read_launch(void *context, const struct pk_roc_launch_endpoint *kernel,
                                    const struct pk_roc_launch_endpoint *call) {
  struct reading *reading = context;
  struct pk_roc_activity *activity = reading->activity;
  struct pk_roc_event event = {.kind = PK_ROC_KERNEL,
                               .name = kernel->name,
                               .start = kernel->start,
                               .end = kernel->end,
                               .process = kernel->process,
                               .device = kernel->device,
                               .source_device = PK_NO_ID,
                               .correlation = kernel->correlation,
                               .thread = kernel->thread};
  struct interval interval;
  uint64_t start = describe_kernel(reading, &event, &interval);
  if (call && activity->idle) {
    interval.launch.lane = pk_roc_lane(&activity->idle->lanes, call->process, call->thread);
    interval.launch.call_end = call->end;
  }
  if (activity->steps && activity->steps->all.size && interval.is_selected) {
    PK_TRY(find_step(reading, kernel, call, &interval.launch.step));
    pk_roc_count_in_step(activity->steps, interval.launch.step, kernel->end - kernel->start);
  }
  return store(reading, start, &interval);
}

static struct pk_error *read_intervals(struct reading *reading) {
  struct pk_roc_trace *trace = reading->trace;
  struct pk_roc_activity *activity = reading->activity;
  struct pk_roc_query query = {PK_ROC_ONLY(PK_ROC_KERNEL) | PK_ROC_ONLY(PK_ROC_COPY),
                               reading->ignored_filters ? PK_ROC_LINKS : PK_ROC_PLACES,
                               reading->ignored_filters, read_event, reading};
  if (!activity->idle && !activity->steps) {
    reading->stored_size = offsetof(struct interval, launch);
    return pk_roc_scan(trace, &query);
  }
  reading->stored_size = sizeof(struct interval);
  PK_TRY(pk_roc_join_launches(
      trace, &(struct pk_roc_join){.ignored_filters = reading->ignored_filters,
                                   .origins = activity->steps ? &activity->steps->origins : NULL,
                                   .handle = read_launch,
                                   .context = reading}));
  query.kinds = PK_ROC_ONLY(PK_ROC_COPY);
  return activity->idle ? pk_roc_scan(trace, &query) : NULL;
}

// Of equally long ones the earlier stay.
static void keep_longest_gaps(struct pk_roc_activity *activity) {
  size_t count = activity->gaps.size;
  PK_AUTO_FREE struct pk_roc_gap *gaps = activity->gaps.data;
  PK_AUTO_FREE struct pk_keyed *order = PK_NEW(struct pk_keyed, count);
  for (size_t i = 0; i < count; i++)
    order[i] = (struct pk_keyed){~(gaps[i].end - gaps[i].start), i};
  pk_sort_keyed(order, count);
  memset(&activity->gaps, 0, sizeof activity->gaps);
  for (size_t i = 0; i < PK_MIN(count, activity->gap_limit); i++)
    PK_PUSH(activity->gaps, gaps[order[i].value]);
  if (activity->gaps.size && activity->gaps.size == activity->gap_limit)
    activity->gap_to_beat = PK_LAST(activity->gaps).end - PK_LAST(activity->gaps).start;
}

static void keep_gap(struct pk_roc_activity *activity, uint64_t start, uint64_t end,
                     const struct interval *kernel) {
  PK_PUSH(activity->gaps,
          (struct pk_roc_gap){.start = start,
                              .end = end,
                              .device = kernel->device,
                              .kernel_before = activity->devices.data[kernel->device].last_kernel,
                              .kernel_after = kernel->name,
                              .process = kernel->process,
                              .call = PK_NO_ID,
                              .range = PK_NO_ID});
  if (activity->gaps.size / 2 > PK_MAX(activity->gap_limit, 1024))
    keep_longest_gaps(activity);
}

static struct pk_error *add_kernel(const struct pk_roc_trace *trace,
                                   struct pk_roc_activity *activity, uint64_t start,
                                   const struct interval *kernel) {
  struct pk_roc_device_activity *device = &activity->devices.data[kernel->device];
  struct pk_roc_cover *cover = &device->covers[PK_WORK_KERNEL];
  if (!device->kernels++) {
    device->first_start = start;
  } else if (start > cover->until &&
             pk_roc_paused_time(trace, kernel->process, cover->until, start)) {
    device->unrecorded += start - cover->until;
    if (activity->idle)
      PK_TRY(pk_roc_idle_add_gap(activity->idle, kernel->device, 0, PK_NO_ID, 0));
  } else if (start > cover->until) {
    uint64_t gap = start - cover->until;
    device->gaps++;
    device->longest_gap = PK_MAX(device->longest_gap, gap);
    if (activity->gap_limit && kernel->is_selected && gap > activity->gap_to_beat)
      keep_gap(activity, cover->until, start, kernel);
    if (activity->idle)
      PK_TRY(pk_roc_idle_add_gap(activity->idle, kernel->device, kernel->is_selected ? gap : 0,
                                 kernel->launch.lane, kernel->launch.call_end));
  }
  if (activity->take_busy_time && kernel->end > PK_MAX(start, cover->until))
    activity->take_busy_time(activity->context, kernel->device, PK_MAX(start, cover->until),
                             kernel->end);
  if (kernel->end >= cover->until)
    device->last_kernel = kernel->name;
  device->kernel_sum += kernel->end - start;
  pk_roc_cover_add(cover, start, kernel->end);
  if (activity->steps && kernel->launch.step != PK_NO_ID)
    pk_roc_cover_add(&activity->steps->all.data[kernel->launch.step].busy, start, kernel->end);
  return NULL;
}

static struct pk_error *add_interval(struct pk_roc_trace *trace, struct pk_roc_activity *activity,
                                     uint64_t start, const struct interval *interval) {
  struct pk_roc_device_activity *device = &activity->devices.data[interval->device];
  uint64_t worked_until = device->covers[PK_WORK_ANY].until;
  if (activity->idle && device->kernels && start > worked_until)
    pk_roc_idle_add_hole(activity->idle, interval->device, worked_until, start);
  if (interval->work != PK_WORK_COPY)
    PK_TRY(add_kernel(trace, activity, start, interval));
  else if (pk_roc_selects(
               trace, &(struct pk_roc_event){.device = interval->device, .source_device = PK_NO_ID},
               PK_ROC_ALL_FILTERS - PK_ROC_BY_DEVICE))
    device->copies++;
  pk_roc_cover_add(&device->covers[interval->work], start, interval->end);
  pk_roc_cover_add(&device->covers[PK_WORK_ANY], start, interval->end);
  return NULL;
}

static struct pk_error *visit_interval(void *context, uint64_t start, struct pk_str item) {
  const struct reading *reading = context;
  struct interval interval = {0};
  if (item.size == sizeof interval)
    memcpy(&interval, item.data, sizeof interval);
  else
    memcpy(&interval, item.data, offsetof(struct interval, launch));
  return add_interval(reading->trace, reading->activity, start, &interval);
}

static struct pk_error *sweep(struct pk_roc_trace *trace, struct pk_roc_activity *activity) {
  PK_AUTO(pk_sorter) *sorter = pk_sorter_new();
  unsigned choosers = activity->gap_limit || activity->idle ? PK_ROC_BY_NAME | PK_ROC_BY_RANGE : 0;
  PK_AUTO(reading) reading = {trace, activity, sorter, trace->selection.filters & choosers};
  PK_TRY(read_intervals(&reading));
  PK_GROW_TO(activity->devices, trace->topology.devices.size);
  return pk_sorter_drain(sorter, trace->sources.threads, visit_interval, &reading);
}

// The period picks steps, and each keeps all its kernels. Those in no step stay the period's.
static struct pk_error *refill_steps_without_period(struct pk_roc_trace *trace,
                                                    struct pk_roc_steps *steps) {
  const struct pk_roc_steps in_period = *steps;
  PK_FOR_EACH (step, steps->all) {
    step->gpu = step->kernels = 0;
    step->busy = (struct pk_roc_cover){0};
  }
  struct pk_roc_selection *selection = &trace->selection;
  size_t window_count = selection->windows.size;
  selection->filters &= ~(unsigned)PK_ROC_BY_TIME;
  selection->windows.size = 0;
  PK_AUTO(pk_roc_activity) whole = {.steps = steps};
  struct pk_error *error = sweep(trace, &whole);
  selection->filters |= PK_ROC_BY_TIME;
  selection->windows.size = window_count;
  steps->kernels_outside = in_period.kernels_outside;
  steps->gpu_outside = in_period.gpu_outside;
  return error;
}

struct pk_error *pk_roc_activity_read(struct pk_roc_trace *trace,
                                      struct pk_roc_activity *activity) {
  PK_TRY(sweep(trace, activity));
  if (activity->steps && trace->selection.filters & PK_ROC_BY_TIME)
    PK_TRY(refill_steps_without_period(trace, activity->steps));
  keep_longest_gaps(activity);
  return activity->idle ? pk_roc_idle_find_calls(activity->idle, trace) : NULL;
}

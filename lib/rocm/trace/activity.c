#include "activity.h"

// Sorted by its start.
struct interval {
  uint64_t end;
  uint32_t device, process, name;
  uint16_t work, is_selected;
};

struct reading {
  struct pk_roc_trace *trace;
  struct pk_sorter *sorter;
  unsigned ignored_filters;
};

void pk_roc_activity_cleanup(struct pk_roc_activity *activity) {
  free(activity->devices.data);
  free(activity->gaps.data);
}

static bool mentions(const char *name, const char *long_form, const char *short_form) {
  return strcasestr(name, long_form) || strcasestr(name, short_form);
}

// A copy occupies the GPU at each of its ends.
static struct pk_error *add_copy(struct reading *reading, const struct pk_roc_event *event,
                                 uint64_t start, struct interval interval) {
  const char *name = pk_roc_text(reading->trace, event->name).data;
  bool to_host = mentions(name, "_TO_HOST", "ToHost"),
       from_host = mentions(name, "HOST_TO_", "HostTo");
  bool has_source = event->source_device != PK_NO_ID && event->source_device != event->device;
  interval.work = PK_WORK_COPY;
  if (!to_host || (!has_source && !from_host))
    PK_TRY(PK_SORTER_ADD(reading->sorter, start, interval));
  interval.device = event->source_device;
  return has_source && !from_host ? PK_SORTER_ADD(reading->sorter, start, interval) : NULL;
}

static struct pk_error *add_event(void *context, const struct pk_roc_event *event) {
  struct reading *reading = context;
  struct pk_roc_window part = pk_roc_clip(reading->trace, event);
  struct interval interval = {part.to, event->device, event->process, event->name};
  if (event->kind == PK_ROC_COPY)
    return add_copy(reading, event, part.from, interval);
  bool is_collective = pk_roc_is_collective(pk_roc_text(reading->trace, event->name).data);
  interval.is_selected = !reading->ignored_filters || pk_roc_selects(reading->trace, event, 0);
  interval.work = is_collective ? PK_WORK_COLLECTIVE : PK_WORK_COMPUTE;
  return PK_SORTER_ADD(reading->sorter, part.from, interval);
}

static inline void extend(struct pk_roc_cover *cover, uint64_t start, uint64_t end) {
  uint64_t until = PK_MAX(end, cover->until);
  cover->total += until - PK_MAX(start, cover->until);
  cover->until = until;
}

// Of equally long ones the earlier stay.
static void keep_longest_gaps(struct pk_roc_activity *activity, size_t limit) {
  size_t count = activity->gaps.size;
  PK_AUTO_FREE struct pk_roc_gap *gaps = activity->gaps.data;
  PK_AUTO_FREE struct pk_keyed *order = PK_NEW(struct pk_keyed, count);
  for (size_t i = 0; i < count; i++)
    order[i] = (struct pk_keyed){~(gaps[i].end - gaps[i].start), i};
  pk_sort_keyed(order, count);
  memset(&activity->gaps, 0, sizeof activity->gaps);
  for (size_t i = 0; i < PK_MIN(count, limit); i++)
    PK_PUSH(activity->gaps, gaps[order[i].value]);
}

static void add_kernel(struct pk_roc_activity *activity, size_t gap_limit, uint64_t start,
                       const struct interval *kernel) {
  struct pk_roc_device_activity *device = &activity->devices.data[kernel->device];
  struct pk_roc_cover *cover = &device->covers[PK_WORK_KERNEL];
  if (!device->kernels++) {
    device->first_start = start;
  } else if (start > cover->until) {
    device->gaps++;
    device->longest_gap = PK_MAX(device->longest_gap, start - cover->until);
    if (gap_limit && kernel->is_selected)
      PK_PUSH(activity->gaps,
              (struct pk_roc_gap){cover->until, start, kernel->device, device->last_kernel,
                                  kernel->name, kernel->process, PK_NO_ID, PK_NO_ID});
    if (activity->gaps.size / 2 > PK_MAX(gap_limit, 1024))
      keep_longest_gaps(activity, gap_limit);
  }
  if (activity->take_busy_time && kernel->end > PK_MAX(start, cover->until))
    activity->take_busy_time(activity->context, kernel->device, PK_MAX(start, cover->until),
                             kernel->end);
  if (kernel->end >= cover->until)
    device->last_kernel = kernel->name;
  device->kernel_sum += kernel->end - start;
  extend(cover, start, kernel->end);
}

struct pk_error *pk_roc_activity_read(struct pk_roc_trace *trace, size_t gap_limit,
                                      struct pk_roc_activity *activity) {
  PK_AUTO(pk_sorter) *sorter = pk_sorter_new();
  unsigned kinds = PK_ROC_ONLY(PK_ROC_KERNEL) | PK_ROC_ONLY(PK_ROC_COPY);
  unsigned ignored = gap_limit ? trace->selection.filters & (PK_ROC_BY_NAME | PK_ROC_BY_RANGE) : 0;
  PK_TRY(pk_roc_scan(trace,
                     &(struct pk_roc_query){kinds, ignored ? PK_ROC_LINKS : PK_ROC_PLACES, ignored,
                                            add_event, &(struct reading){trace, sorter, ignored}}));
  PK_GROW_TO(activity->devices, trace->topology.devices.size);
  for (;;) {
    uint64_t start;
    struct interval interval;
    bool has_interval;
    PK_TRY(pk_sorter_next_struct(sorter, &start, &interval, &has_interval));
    if (!has_interval)
      break;
    struct pk_roc_device_activity *device = &activity->devices.data[interval.device];
    if (interval.work != PK_WORK_COPY)
      add_kernel(activity, gap_limit, start, &interval);
    else if (pk_roc_selects(
                 trace,
                 &(struct pk_roc_event){.device = interval.device, .source_device = PK_NO_ID},
                 PK_ROC_ALL_FILTERS - PK_ROC_BY_DEVICE))
      device->copies++;
    extend(&device->covers[interval.work], start, interval.end);
    extend(&device->covers[PK_WORK_ANY], start, interval.end);
  }
  keep_longest_gaps(activity, gap_limit);
  return NULL;
}

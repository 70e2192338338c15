// How busy each device was over the whole run, or over the period that was asked for.
#include "profkit/rocm/trace/models.h"

#include "activity.h"

struct binning {
  struct pk_roc_trace *trace;
  PK_VECTOR(struct pk_utilization) by_device;
  struct pk_u64_vector warm_up_ends; // by device, with filters; 0 for one that never has a kernel
};

static void binning_cleanup(struct binning *binning) {
  free(binning->by_device.data);
  pk_u64_vector_cleanup(&binning->warm_up_ends);
}

static uint64_t origin_of(const struct pk_roc_trace *trace, uint32_t device) {
  uint32_t host = pk_roc_device(trace, device)->host;
  return pk_value_at(&trace->selection.origins, host);
}

static struct pk_utilization *find_device(struct binning *binning, uint32_t device) {
  PK_GROW_TO(binning->by_device, device);
  struct pk_utilization *strip = &binning->by_device.data[device];
  if (strip->bin_width)
    return strip;
  const struct pk_roc_selection *selection = &binning->trace->selection;
  uint32_t host = pk_roc_device(binning->trace, device)->host;
  uint64_t origin = origin_of(binning->trace, device);
  struct pk_roc_window run = {origin, PK_MAX(origin, pk_value_at(&selection->ends, host))};
  run.from = PK_MAX(run.from, PK_MIN(run.to, pk_value_at(&binning->warm_up_ends, device)));
  if (host < selection->windows.size) {
    struct pk_roc_window window = selection->windows.data[host];
    run.from = PK_MAX(run.from, window.from);
    run.to = PK_MAX(run.from, PK_MIN(run.to, window.to));
  }
  strip->from = run.from - origin;
  strip->to = run.to - origin;
  strip->bin_width = (run.to - run.from) / PK_UTILIZATION_BINS + 1;
  return strip;
}

static void add_busy_time(void *context, uint32_t device, uint64_t from, uint64_t to) {
  struct binning *binning = context;
  struct pk_utilization *strip = find_device(binning, device);
  uint64_t start = origin_of(binning->trace, device) + strip->from;
  from = PK_MAX(from, start) - start;
  to = PK_MIN(PK_MAX(to, start) - start, strip->to - strip->from);
  for (uint64_t step; from < to; from += step) {
    step = PK_MIN(to - from, strip->bin_width - from % strip->bin_width);
    strip->busy[from / strip->bin_width] += step;
  }
}

// The kernels that --skip-steps drops must not pass for idle time, so a strip starts after them.
static struct pk_error *note_kernel(void *context, const struct pk_roc_event *event) {
  struct binning *binning = context;
  struct pk_roc_trace *trace = binning->trace;
  if (event->device == PK_NO_ID)
    return NULL;
  uint64_t end = pk_roc_warm_up_end(&trace->selection.warm_up, event->process);
  if (trace->selection.filters & PK_ROC_BY_STEP && pk_roc_is_warm_up(trace, event))
    end = PK_MAX(end, event->end);
  PK_GROW_TO(binning->warm_up_ends, event->device);
  uint64_t *latest = &binning->warm_up_ends.data[event->device];
  *latest = PK_MAX(PK_MAX(*latest, end), 1);
  return NULL;
}

struct pk_error *pk_roc_add_utilization(struct pk_roc_trace *trace, struct pk_profile *profile) {
  PK_AUTO(binning) binning = {trace};
  PK_AUTO(pk_roc_activity) activity = {.take_busy_time = add_busy_time, .context = &binning};
  PK_TRY(pk_roc_find_time_origins(trace));
  if (trace->selection.filters)
    PK_TRY(pk_roc_scan(trace, &(struct pk_roc_query){PK_ROC_ONLY(PK_ROC_KERNEL), PK_ROC_LINKS,
                                                     PK_ROC_ALL_FILTERS, note_kernel, &binning}));
  PK_TRY(pk_roc_activity_read(trace, &activity));
  PK_AUTO_FREE uint32_t *order = pk_roc_devices_in_order(trace);
  for (size_t i = 0; i < trace->topology.devices.size; i++) {
    if (!activity.devices.data[order[i]].kernels && !pk_value_at(&binning.warm_up_ends, order[i]))
      continue;
    PK_PUSH(profile->utilization, *find_device(&binning, order[i]));
    PK_LAST(profile->utilization).device =
        pk_intern_text(profile->functions, pk_roc_device_label(trace, order[i]));
  }
  return NULL;
}

#include "state.h"

void pk_roc_selection_cleanup(struct pk_roc_selection *selection) {
  pk_pattern_free(selection->pattern);
  free(selection->name_verdicts.data);
  free(selection->device_verdicts.data);
  free(selection->devices.data);
  free(selection->windows.data);
  pk_roc_lanes_cleanup(&selection->lanes);
  PK_FOR_EACH (spans, selection->ranges)
    free(spans->data);
  free(selection->ranges.data);
  pk_id_set_cleanup(&selection->calls_in_range);
}

static bool passes_name(struct pk_roc_trace *trace, uint32_t name) {
  struct pk_roc_selection *selection = &trace->selection;
  PK_COVER(selection->name_verdicts, name);
  int8_t *verdict = &selection->name_verdicts.data[name];
  if (!*verdict)
    *verdict = pk_pattern_matches(selection->pattern, pk_roc_text(trace, name).data) ? 1 : -1;
  return *verdict > 0;
}

static bool is_chosen_device(struct pk_roc_trace *trace, uint32_t device) {
  struct pk_roc_selection *selection = &trace->selection;
  if (device == PK_NO_ID)
    return false;
  PK_COVER(selection->device_verdicts, device);
  int8_t *verdict = &selection->device_verdicts.data[device];
  if (!*verdict) {
    *verdict = -1;
    PK_FOR_EACH (spelling, selection->devices)
      if (pk_roc_is_device(&trace->places, device, *spelling))
        *verdict = 1;
  }
  return *verdict > 0;
}

static bool passes_device(struct pk_roc_trace *trace, const struct pk_roc_event *event) {
  return event->device == PK_NO_ID || is_chosen_device(trace, event->device) ||
         is_chosen_device(trace, event->source_device);
}

struct pk_error *pk_roc_check_filters(struct pk_roc_trace *trace) {
  PK_TRY(pk_error_within(pk_pattern_check(trace->selection.pattern), "--name"));
  const size_t count = trace->places.devices.size;
  PK_FOR_EACH (spelling, trace->selection.devices) {
    uint32_t device = 0;
    while (device < count && !pk_roc_is_device(&trace->places, device, *spelling))
      device++;
    if (device < count)
      continue;
    struct pk_error *error = pk_error_new("--device: there is no '%.*s'; the devices are:%s",
                                          PK_EXCERPT(*spelling), count ? "" : " not recorded");
    for (device = 0; device < PK_MIN(count, 20); device++)
      pk_put_format(&error->message, "%s %s", device ? "," : "",
                    pk_roc_device_label(trace, device).data);
    return error;
  }
  return NULL;
}

static struct pk_roc_window window_of(const struct pk_roc_trace *trace,
                                      const struct pk_roc_event *event) {
  uint32_t host = pk_roc_process(trace, event->process)->host;
  return host < trace->selection.windows.size ? trace->selection.windows.data[host]
                                              : (struct pk_roc_window){0, UINT64_MAX};
}

static bool passes_time(const struct pk_roc_trace *trace, const struct pk_roc_event *event) {
  struct pk_roc_window window = window_of(trace, event);
  return event->start < window.to && (event->end > window.from || event->start == window.from);
}

struct pk_roc_window pk_roc_clip(const struct pk_roc_trace *trace,
                                 const struct pk_roc_event *event) {
  struct pk_roc_window window = window_of(trace, event);
  return (struct pk_roc_window){PK_MAX(window.from, event->start), PK_MIN(window.to, event->end)};
}

static bool lane_encloses(struct pk_roc_selection *selection, uint64_t thread,
                          const struct pk_roc_event *event) {
  uint32_t lane = pk_roc_lane(&selection->lanes, event->process, thread);
  if (lane >= selection->ranges.size)
    return false;
  const struct pk_roc_spans *spans = &selection->ranges.data[lane];
  size_t begun = pk_count_keys_up_to(spans->data, spans->size, event->start);
  return begun && spans->data[begun - 1].value >= event->end;
}

bool pk_roc_is_in_range(struct pk_roc_trace *trace, const struct pk_roc_event *event) {
  struct pk_roc_selection *selection = &trace->selection;
  if (PK_ROC_ONLY(event->kind) & (PK_ROC_HOST_KINDS | PK_ROC_ONLY(PK_ROC_SCRATCH)))
    return lane_encloses(selection, event->thread, event) ||
           lane_encloses(selection, PK_ROC_NONE, event);
  uint32_t scope = pk_roc_process(trace, event->process)->scope;
  return event->correlation != PK_ROC_NONE &&
         pk_id_set_has(&selection->calls_in_range, pk_roc_scoped_id(scope, event->correlation));
}

bool pk_roc_selects(struct pk_roc_trace *trace, const struct pk_roc_event *event,
                    unsigned ignored_filters) {
  unsigned filters = trace->selection.filters & ~ignored_filters;
  return (!(filters & PK_ROC_BY_NAME) || passes_name(trace, event->name)) &&
         (!(filters & PK_ROC_BY_DEVICE) || passes_device(trace, event)) &&
         (!(filters & PK_ROC_BY_TIME) || passes_time(trace, event)) &&
         (!(filters & PK_ROC_BY_RANGE) || pk_roc_is_in_range(trace, event));
}

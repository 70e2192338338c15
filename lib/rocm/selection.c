#include "state.h"

#include "profkit/support/quantity.h"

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
  pk_roc_id_set_cleanup(&selection->calls_in_range);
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

static bool passes_range(struct pk_roc_trace *trace, const struct pk_roc_event *event) {
  struct pk_roc_selection *selection = &trace->selection;
  if (PK_ROC_ONLY(event->kind) & (PK_ROC_HOST_KINDS | PK_ROC_ONLY(PK_ROC_SCRATCH)))
    return lane_encloses(selection, event->thread, event) ||
           lane_encloses(selection, PK_ROC_NONE, event);
  uint32_t scope = pk_roc_process(trace, event->process)->scope;
  return event->correlation != PK_ROC_NONE &&
         pk_roc_id_set_has(&selection->calls_in_range, pk_roc_scoped_id(scope, event->correlation));
}

bool pk_roc_selects(struct pk_roc_trace *trace, const struct pk_roc_event *event,
                    unsigned ignored_filters) {
  unsigned filters = trace->selection.filters & ~ignored_filters;
  return (!(filters & PK_ROC_BY_NAME) || passes_name(trace, event->name)) &&
         (!(filters & PK_ROC_BY_DEVICE) || passes_device(trace, event)) &&
         (!(filters & PK_ROC_BY_TIME) || passes_time(trace, event)) &&
         (!(filters & PK_ROC_BY_RANGE) || passes_range(trace, event));
}

static struct pk_error *note_range(void *context, const struct pk_roc_event *event) {
  struct pk_roc_selection *selection = &((struct pk_roc_trace *)context)->selection;
  if (event->name != selection->range_name)
    return NULL;
  uint32_t lane = pk_roc_lane(&selection->lanes, event->process, event->thread);
  PK_COVER(selection->ranges, lane);
  PK_PUSH(selection->ranges.data[lane], (struct pk_keyed){event->start, event->end});
  return NULL;
}

static struct pk_error *note_call(void *context, const struct pk_roc_event *event) {
  struct pk_roc_trace *trace = context;
  if (event->correlation != PK_ROC_NONE && passes_range(trace, event))
    pk_roc_id_set_add(
        &trace->selection.calls_in_range,
        pk_roc_scoped_id(pk_roc_process(trace, event->process)->scope, event->correlation));
  return NULL;
}

static struct pk_error *find_range(struct pk_roc_trace *trace, const char *name) {
  struct pk_roc_selection *selection = &trace->selection;
  selection->range_name = pk_strpool_intern(trace->names, pk_str_of(name));
  struct pk_roc_query query = {PK_ROC_ONLY(PK_ROC_MARKER), PK_ROC_LINKS, PK_ROC_ALL_FILTERS,
                               note_range, trace};
  PK_TRY(pk_roc_scan(trace, &query));
  PK_TRY(pk_roc_require(trace, query.kinds));
  if (!selection->ranges.size)
    return pk_error_new("no range is named '%s'; `roc-csv stats --kind=marker` lists them", name);
  PK_FOR_EACH (spans, selection->ranges) {
    pk_sort_keyed(spans->data, spans->size);
    for (size_t i = 1; i < spans->size; i++)
      spans->data[i].value = PK_MAX(spans->data[i].value, spans->data[i - 1].value);
  }
  query.kinds = PK_ROC_API_CALLS;
  query.take = note_call;
  PK_TRY(pk_roc_scan(trace, &query));
  return pk_roc_require(trace, query.kinds);
}

struct bound {
  uint64_t nanoseconds;
  bool has_unit;
};

static struct pk_error *parse_bound(const char *flag, const char *text, struct bound *bound) {
  if (!text || pk_parse_u64(pk_str_of(text), &bound->nanoseconds))
    return NULL;
  bound->has_unit = true;
  if (pk_parse_duration(text, &bound->nanoseconds))
    return NULL;
  return pk_error_new("%s: '%s' is neither a time such as 1.5s or 20ms nor a timestamp", flag,
                      text);
}

// A number without a unit is a timestamp, unless it lies before the trace.
static uint64_t resolve_bound(struct bound bound, uint64_t origin) {
  return bound.has_unit || bound.nanoseconds < origin ? pk_add_capped(origin, bound.nanoseconds)
                                                      : bound.nanoseconds;
}

static struct pk_error *note_origin(void *context, const struct pk_roc_event *event) {
  struct pk_roc_trace *trace = context;
  uint32_t host = pk_roc_process(trace, event->process)->host;
  if (event->start == PK_ROC_NONE)
    return pk_error_new("--from and --to need times, which these counters lack");
  while (trace->selection.windows.size <= host)
    PK_PUSH(trace->selection.windows, (struct pk_roc_window){UINT64_MAX});
  uint64_t *origin = &trace->selection.windows.data[host].from;
  *origin = PK_MIN(*origin, event->start);
  return NULL;
}

static struct pk_error *find_windows(struct pk_roc_trace *trace,
                                     const struct pk_roc_options *options) {
  struct bound from = {0, !options->from}, to = {UINT64_MAX};
  PK_TRY(parse_bound("--from", options->from, &from));
  PK_TRY(parse_bound("--to", options->to, &to));
  PK_TRY(pk_roc_scan(trace, &(struct pk_roc_query){PK_ROC_ALL_KINDS, PK_ROC_PLACES,
                                                   PK_ROC_ALL_FILTERS, note_origin, trace}));
  PK_FOR_EACH (window, trace->selection.windows) {
    *window =
        (struct pk_roc_window){resolve_bound(from, window->from), resolve_bound(to, window->from)};
    if (window->to < window->from)
      return pk_error_new("--to lies before --from");
  }
  return NULL;
}

struct pk_error *pk_roc_selection_start(struct pk_roc_trace *trace,
                                        const struct pk_roc_options *options) {
  struct pk_roc_selection *selection = &trace->selection;
  if (options->name_pattern) {
    PK_TRY(pk_error_within(pk_pattern_new(options->name_pattern, false, &selection->pattern),
                           "--name"));
    selection->filters |= PK_ROC_BY_NAME;
  }
  PK_FOR_EACH (list, options->devices)
    for (struct pk_str rest = pk_str_of(*list); rest.size;) {
      PK_PUSH(selection->devices, pk_str_trim(pk_str_take_until(&rest, ',')));
      selection->filters |= PK_ROC_BY_DEVICE;
    }
  if (options->from || options->to) {
    PK_TRY(find_windows(trace, options));
    selection->filters |= PK_ROC_BY_TIME;
  }
  if (options->range) {
    PK_TRY(pk_error_within(find_range(trace, options->range), "--range"));
    selection->filters |= PK_ROC_BY_RANGE;
  }
  return NULL;
}

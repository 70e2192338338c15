#include "state.h"

#include "profkit/support/base/diagnostics.h"

void pk_roc_selection_cleanup(struct pk_roc_selection *selection) {
  pk_pattern_free(selection->pattern);
  free(selection->name_verdicts.data);
  free(selection->device_verdicts.data);
  pk_str_vector_cleanup(&selection->devices);
  pk_u64_vector_cleanup(&selection->origins);
  pk_u64_vector_cleanup(&selection->ends);
  free(selection->windows.data);
  pk_roc_range_filter_cleanup(&selection->range);
  pk_roc_warm_up_cleanup(&selection->warm_up);
}

static bool passes_name(struct pk_roc_trace *trace, uint32_t name) {
  struct pk_roc_selection *selection = &trace->selection;
  PK_GROW_TO(selection->name_verdicts, name);
  int8_t *verdict = &selection->name_verdicts.data[name];
  if (!*verdict)
    *verdict = pk_pattern_matches(selection->pattern, pk_roc_text(trace, name).data) ? 1 : -1;
  return *verdict > 0;
}

static bool is_chosen_device(struct pk_roc_trace *trace, uint32_t device) {
  struct pk_roc_selection *selection = &trace->selection;
  if (device == PK_NO_ID)
    return false;
  PK_GROW_TO(selection->device_verdicts, device);
  int8_t *verdict = &selection->device_verdicts.data[device];
  if (!*verdict) {
    *verdict = -1;
    PK_FOR_EACH (spelling, selection->devices)
      if (pk_roc_is_device(&trace->topology, device, *spelling))
        *verdict = 1;
  }
  return *verdict > 0;
}

static bool passes_device(struct pk_roc_trace *trace, const struct pk_roc_event *event) {
  trace->selection.has_met_device |= event->device != PK_NO_ID;
  return event->device == PK_NO_ID || is_chosen_device(trace, event->device) ||
         is_chosen_device(trace, event->source_device);
}

static struct pk_error *check_devices(struct pk_roc_trace *trace) {
  PK_TRY(pk_error_within(pk_pattern_check(trace->selection.pattern), "--name"));
  const size_t count = trace->topology.devices.size;
  PK_FOR_EACH (spelling, trace->selection.devices) {
    uint32_t device = 0;
    while (device < count && !pk_roc_is_device(&trace->topology, device, *spelling))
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
  if (trace->selection.tried & PK_ROC_BY_DEVICE && !trace->selection.has_met_device)
    return pk_error_new("--device: the records of this report name no device; leave it out");
  return NULL;
}

struct pk_error *pk_roc_check_filters(struct pk_roc_trace *trace) {
  static const struct {
    enum pk_roc_filter filter;
    const char *warning;
  } misses[] = {
      {PK_ROC_BY_DEVICE, "--device keeps nothing; `roc-csv busy` lists the devices that did work"},
      {PK_ROC_BY_NAME, "--name keeps nothing; the report without it lists the names"},
      {PK_ROC_BY_TIME, "--from and --to keep nothing; `roc-csv summary` gives the elapsed time"},
      {PK_ROC_BY_RANGE, "--range keeps nothing; `roc-csv ranges` shows what each range has"},
      {PK_ROC_BY_STEP, "--skip-steps keeps nothing; `roc-csv steps` shows what each step has"},
  };
  const struct pk_roc_selection *selection = &trace->selection;
  PK_TRY(check_devices(trace));
  PK_TRY(pk_roc_categories_check(&trace->categories));
  pk_roc_warn_of_origins(&selection->range.origins);
  for (size_t i = 0; i < PK_COUNT(misses); i++)
    if (selection->tried & ~selection->passed & misses[i].filter)
      pk_warn("%s", misses[i].warning);
  if (selection->passed & PK_ROC_BY_STEP && selection->warm_up.has_dropped_kernel &&
      !selection->warm_up.has_kept_kernel)
    pk_warn("--skip-steps keeps no kernel; `roc-csv steps` shows what each step has");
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
  if (event->kind == PK_ROC_MARKER) {
    uint64_t warm = pk_roc_warm_up_end(&trace->selection.warm_up, event->process);
    window.from = PK_MAX(window.from, PK_MIN(warm, window.to));
  }
  return (struct pk_roc_window){PK_MAX(window.from, event->start), PK_MIN(window.to, event->end)};
}

static bool note_verdict(struct pk_roc_selection *selection, enum pk_roc_filter filter,
                         bool has_passed) {
  selection->tried |= filter;
  selection->passed |= has_passed ? filter : 0;
  return has_passed;
}

bool pk_roc_selects(struct pk_roc_trace *trace, const struct pk_roc_event *event,
                    unsigned ignored_filters) {
  struct pk_roc_selection *selection = &trace->selection;
  unsigned filters = selection->filters & ~ignored_filters;
  return (!(filters & PK_ROC_BY_DEVICE) ||
          note_verdict(selection, PK_ROC_BY_DEVICE, passes_device(trace, event))) &&
         (!(filters & PK_ROC_BY_NAME) ||
          note_verdict(selection, PK_ROC_BY_NAME, passes_name(trace, event->name))) &&
         (!(filters & PK_ROC_BY_TIME) ||
          note_verdict(selection, PK_ROC_BY_TIME, passes_time(trace, event))) &&
         (!(filters & PK_ROC_BY_RANGE) ||
          note_verdict(selection, PK_ROC_BY_RANGE, pk_roc_is_in_range(trace, event))) &&
         (!(filters & PK_ROC_BY_STEP) ||
          note_verdict(selection, PK_ROC_BY_STEP, !pk_roc_is_warm_up(trace, event)));
}

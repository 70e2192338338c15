// Turns the options into filters. Those by range, time and step need a look at the trace first.
#include "state.h"

#include "profkit/support/cli/quantity.h"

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
  struct pk_u64_vector *origins = &trace->selection.origins;
  uint32_t host = pk_roc_process(trace, event->process)->host;
  trace->selection.lacks_times |= event->start == PK_ROC_NONE;
  while (origins->size <= host)
    PK_PUSH(*origins, UINT64_MAX);
  origins->data[host] = PK_MIN(origins->data[host], event->start);
  struct pk_u64_vector *ends = &trace->selection.ends;
  PK_GROW_TO(*ends, host);
  if (event->end != PK_ROC_NONE)
    ends->data[host] = PK_MAX(ends->data[host], event->end);
  return NULL;
}

struct pk_error *pk_roc_find_time_origins(struct pk_roc_trace *trace) {
  if (trace->selection.origins.size)
    return NULL;
  return pk_roc_scan(trace, &(struct pk_roc_query){PK_ROC_ALL_KINDS, PK_ROC_PLACES,
                                                   PK_ROC_ALL_FILTERS, note_origin, trace});
}

static struct pk_error *find_windows(struct pk_roc_trace *trace,
                                     const struct pk_roc_options *options) {
  struct bound from = {0, !options->from}, to = {UINT64_MAX};
  PK_TRY(parse_bound("--from", options->from, &from));
  PK_TRY(parse_bound("--to", options->to, &to));
  PK_TRY(pk_roc_find_time_origins(trace));
  if (trace->selection.lacks_times)
    return pk_error_new("--from and --to need times, which these counters lack; leave them out");
  PK_FOR_EACH (origin, trace->selection.origins) {
    struct pk_roc_window window = {resolve_bound(from, *origin), resolve_bound(to, *origin)};
    if (window.to < window.from)
      return pk_error_new("--to lies before --from; swap them");
    PK_PUSH(trace->selection.windows, window);
  }
  return NULL;
}

static struct pk_error *skip_steps(struct pk_roc_trace *trace, const char *text) {
  uint64_t count;
  if (!pk_parse_u64(pk_str_of(text), &count))
    return pk_error_new("--skip-steps: '%s' is not a number of steps", text);
  if (!count)
    return NULL;
  PK_TRY(pk_roc_warm_up_start(trace, count));
  trace->selection.filters |= PK_ROC_BY_STEP;
  return NULL;
}

struct pk_error *pk_roc_selection_start(struct pk_roc_trace *trace,
                                        const struct pk_roc_options *options) {
  struct pk_roc_selection *selection = &trace->selection;
  selection->keeps_to_own_thread = options->keeps_to_own_thread;
  if (options->name_pattern) {
    PK_TRY(pk_error_within(
        pk_pattern_new(options->name_pattern, PK_PATTERN_PERL, &selection->pattern), "--name"));
    selection->filters |= PK_ROC_BY_NAME;
  }
  PK_FOR_EACH (list, options->devices) {
    if (!**list)
      return pk_error_new("--device needs a device, such as 2 or 'GPU 0'");
    for (struct pk_str rest = pk_str_of(*list); rest.size;)
      PK_PUSH(selection->devices, pk_str_trim(pk_str_take_until(&rest, ',')));
    selection->filters |= PK_ROC_BY_DEVICE;
  }
  if (options->from || options->to) {
    PK_TRY(find_windows(trace, options));
    selection->filters |= PK_ROC_BY_TIME;
  }
  if (options->range) {
    PK_TRY(pk_error_within(pk_roc_range_filter_start(trace, options->range), "--range"));
    selection->filters |= PK_ROC_BY_RANGE;
  }
  return options->skipped_steps ? skip_steps(trace, options->skipped_steps) : NULL;
}

#include "../state.h"

void pk_roc_range_filter_cleanup(struct pk_roc_range_filter *filter) {
  pk_roc_range_rule_cleanup(&filter->rule);
  pk_roc_origins_cleanup(&filter->origins);
  PK_FOR_EACH (spans, filter->ranges)
    free(spans->data);
  free(filter->ranges.data);
  pk_roc_launch_marks_cleanup(&filter->calls_in_range);
}

// The latest end of the lane's ranges that have begun by `time`, or 0.
static uint64_t reach_of(const struct pk_roc_range_filter *filter, uint32_t lane, uint64_t time) {
  if (lane >= filter->ranges.size)
    return 0;
  const struct pk_roc_spans *spans = &filter->ranges.data[lane];
  size_t begun = pk_count_keys_up_to(spans->data, spans->size, time);
  return begun ? spans->data[begun - 1].value : 0;
}

static bool takes(struct pk_roc_range_filter *filter, const struct pk_roc_origin *origin) {
  struct pk_roc_claims claims = pk_roc_rule_claims(&filter->rule, origin);
  const uint32_t lanes[] = {claims.thread_lane, claims.helped_lane, claims.process_lane};
  uint64_t reach = 0;
  for (size_t i = 0; i < PK_COUNT(lanes); i++) {
    uint64_t own = reach_of(filter, lanes[i], origin->start);
    reach = PK_MAX(reach, own);
  }
  filter->origins.may_miss_work |=
      origin->is_outside_own_ranges && origin->start < reach && reach < origin->end;
  return reach && reach >= origin->end;
}

bool pk_roc_is_in_range(struct pk_roc_trace *trace, const struct pk_roc_event *event) {
  struct pk_roc_range_filter *filter = &trace->selection.range;
  struct pk_roc_origin origin = {event->start, event->end, event->thread, event->process};
  if (PK_ROC_ONLY(event->kind) & (PK_ROC_HOST_KINDS | PK_ROC_ONLY(PK_ROC_SCRATCH)))
    return takes(filter, &origin);
  bool is_in_range;
  if (!pk_roc_find_mark(&filter->calls_in_range, trace, event, &is_in_range))
    return pk_roc_infer_origin(&filter->origins, trace, event->correlation, &origin) &&
           takes(filter, &origin);
  filter->origins.has_linked = true;
  return is_in_range;
}

static struct pk_error *note_marker(void *context, const struct pk_roc_event *event) {
  struct pk_roc_trace *trace = context;
  struct pk_roc_range_filter *filter = &trace->selection.range;
  pk_roc_origins_add_marker(&filter->origins, trace, event);
  if (event->start == event->end)
    return NULL;
  uint32_t lane = pk_roc_rule_add_range(&filter->rule, trace, event);
  if (event->name == filter->name) {
    PK_GROW_TO(filter->ranges, lane);
    PK_PUSH(filter->ranges.data[lane], (struct pk_keyed){event->start, event->end});
  }
  return NULL;
}

static struct pk_error *note_call(void *context, const struct pk_roc_event *event) {
  struct pk_roc_trace *trace = context;
  struct pk_roc_range_filter *filter = &trace->selection.range;
  pk_roc_origins_add_call(&filter->origins, event);
  if (event->correlation != PK_ROC_NONE)
    pk_roc_mark_call(&filter->calls_in_range, trace, event, pk_roc_is_in_range(trace, event));
  return NULL;
}

struct pk_error *pk_roc_range_filter_start(struct pk_roc_trace *trace, const char *name) {
  struct pk_roc_range_filter *filter = &trace->selection.range;
  filter->name = pk_strpool_intern(trace->names, pk_str_of(name));
  filter->rule.has_helpers = !trace->selection.keeps_to_own_thread;
  struct pk_roc_query query = {PK_ROC_ONLY(PK_ROC_MARKER), PK_ROC_LINKS, PK_ROC_ALL_FILTERS,
                               note_marker, trace};
  PK_TRY(pk_roc_scan(trace, &query));
  PK_TRY(pk_roc_require(trace, query.kinds));
  if (!filter->ranges.size)
    return pk_error_new("no range is named '%s'; `roc-csv stats --kind=marker` lists them", name);
  pk_roc_rule_finish(&filter->rule);
  PK_FOR_EACH (spans, filter->ranges) {
    pk_sort_keyed(spans->data, spans->size);
    for (size_t i = 1; i < spans->size; i++)
      spans->data[i].value = PK_MAX(spans->data[i].value, spans->data[i - 1].value);
  }
  query.kinds = PK_ROC_API_CALLS;
  query.take = note_call;
  PK_TRY(pk_roc_scan(trace, &query));
  return pk_roc_require_origins(&filter->origins, trace);
}

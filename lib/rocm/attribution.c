// Ranges and launching calls are swept together, in order of their start.
#include "attribution.h"

enum { OPEN_LIMIT = 10000 };

// A range, or a kernel with the times and name of its call.
struct span {
  struct pk_roc_range range;
  uint64_t duration, thread;
  uint32_t lane, process_lane, kernel;
  uint32_t is_launch;
};

struct ranges {
  struct pk_roc_range *data;
  size_t size, capacity;
};

struct sweep {
  struct pk_roc_trace *trace;
  const struct pk_roc_attribution *attribution;
  struct pk_sorter *sorter;
  struct pk_roc_lanes lanes;
  PK_VECTOR(struct ranges) open; // by lane
  struct ranges enclosing;
  bool has_ranges;
};

static void sweep_cleanup(struct sweep *sweep) {
  pk_sorter_free(sweep->sorter);
  pk_roc_lanes_cleanup(&sweep->lanes);
  PK_FOR_EACH (open, sweep->open)
    free(open->data);
  free(sweep->open.data);
  free(sweep->enclosing.data);
}

static struct pk_error *add_range(void *context, const struct pk_roc_event *event) {
  struct sweep *sweep = context;
  if (event->start == event->end)
    return NULL;
  struct span span = {
      {event->start, event->end, event->name, pk_roc_selects(sweep->trace, event, 0)}};
  span.lane = pk_roc_lane(&sweep->lanes, event->process, event->thread);
  if (sweep->attribution->take_range)
    sweep->attribution->take_range(sweep->attribution->context, &span.range);
  return PK_SORTER_ADD(sweep->sorter, event->start, span);
}

static struct pk_error *add_launch(void *context, const struct pk_roc_party *kernel,
                                   const struct pk_roc_party *call) {
  struct sweep *sweep = context;
  uint64_t duration = kernel->end - kernel->start;
  if (!call || !sweep->has_ranges) {
    struct pk_roc_launch launch = {kernel->name, call ? call->name : PK_NO_ID, duration,
                                   (call ? call : kernel)->thread, call ? call->start : 0};
    sweep->attribution->take_launch(sweep->attribution->context, &launch);
    return NULL;
  }
  struct span span = {{call->start, call->end, call->name},
                      duration,
                      call->thread,
                      .kernel = kernel->name,
                      .is_launch = true};
  span.lane = pk_roc_lane(&sweep->lanes, call->process, call->thread);
  span.process_lane = pk_roc_lane(&sweep->lanes, call->process, PK_ROC_NONE);
  return PK_SORTER_ADD(sweep->sorter, call->start, span);
}

static void close_ended(struct ranges *open, uint64_t now) {
  size_t kept = 0;
  for (size_t i = 0; i < open->size; i++)
    if (open->data[i].end >= now)
      open->data[kept++] = open->data[i];
  open->size = kept;
}

// Of equal ranges the later in the file is the outer, as they are written when they end.
static void insert_by_nesting(struct ranges *ranges, struct pk_roc_range range) {
  PK_PUSH(*ranges, range);
  struct pk_roc_range *at = &PK_LAST(*ranges);
  for (; at > ranges->data &&
         (at[-1].start > range.start || (at[-1].start == range.start && at[-1].end <= range.end));
       at--)
    *at = at[-1];
  *at = range;
}

static void gather(struct sweep *sweep, uint32_t lane, const struct pk_roc_range *call) {
  struct ranges *open = &sweep->open.data[lane];
  close_ended(open, call->start);
  PK_FOR_EACH (range, *open)
    if (range->end >= call->end)
      insert_by_nesting(&sweep->enclosing, *range);
}

static void give_launch(struct sweep *sweep, const struct span *span) {
  sweep->enclosing.size = 0;
  gather(sweep, span->lane, &span->range);
  if (span->process_lane != span->lane)
    gather(sweep, span->process_lane, &span->range);
  struct pk_roc_launch launch = {span->kernel,         span->range.name,  span->duration,
                                 span->thread,         span->range.start, sweep->enclosing.data,
                                 sweep->enclosing.size};
  sweep->attribution->take_launch(sweep->attribution->context, &launch);
}

struct pk_error *pk_roc_attribute(struct pk_roc_trace *trace,
                                  const struct pk_roc_attribution *attribution) {
  PK_AUTO(sweep) sweep = {trace, attribution, pk_sorter_new()};
  PK_TRY(pk_roc_scan(trace, &(struct pk_roc_query){PK_ROC_ONLY(PK_ROC_MARKER), PK_ROC_LINKS,
                                                   PK_ROC_ALL_FILTERS, add_range, &sweep}));
  sweep.has_ranges = sweep.lanes.lanes.keys.size;
  PK_TRY(pk_roc_join_launches(trace, attribution->ignored_filters, add_launch, &sweep));
  PK_COVER(sweep.open, sweep.lanes.lanes.keys.size);
  for (;;) {
    uint64_t start;
    struct span span;
    bool has_span;
    PK_TRY(pk_sorter_next_struct(sweep.sorter, &start, &span, &has_span));
    if (!has_span)
      return NULL;
    if (span.is_launch) {
      give_launch(&sweep, &span);
      continue;
    }
    struct ranges *open = &sweep.open.data[span.lane];
    close_ended(open, start);
    PK_PUSH(*open, span.range);
    if (open->size > OPEN_LIMIT)
      return pk_error_new("more than %d ranges of one thread are open at once", OPEN_LIMIT);
  }
}

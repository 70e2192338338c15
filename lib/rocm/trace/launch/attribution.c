// Ranges and the origins of kernels are swept together, in order of their start.
#include "attribution.h"

enum { OPEN_LIMIT = 10000 };

// A range, or a kernel with the times of its origin and the name of its call.
struct span {
  struct pk_roc_range range; // a kernel's has the lane of the launching thread
  uint64_t kernel_start, duration, thread;
  uint32_t thread_lane, helped_lane, process_lane, kernel, process;
  uint16_t is_launch, is_inferred;
};

PK_DEFINE_VECTOR(ranges, struct pk_roc_range)

struct sweep {
  struct pk_roc_trace *trace;
  const struct pk_roc_attribution *attribution;
  struct pk_sorter *sorter;
  struct pk_roc_range_rule rule;
  struct pk_roc_origins origins;
  PK_VECTOR(struct ranges) open; // by lane
  struct ranges enclosing;
  bool has_ranges;
};

static void sweep_cleanup(struct sweep *sweep) {
  pk_sorter_free(sweep->sorter);
  pk_roc_range_rule_cleanup(&sweep->rule);
  pk_roc_origins_cleanup(&sweep->origins);
  PK_FOR_EACH (open, sweep->open)
    ranges_cleanup(open);
  free(sweep->open.data);
  ranges_cleanup(&sweep->enclosing);
}

static struct pk_error *add_range(void *context, const struct pk_roc_event *event) {
  struct sweep *sweep = context;
  if (event->start == event->end)
    return NULL;
  sweep->has_ranges = true;
  struct span span = {{.start = event->start,
                       .end = event->end,
                       .name = event->name,
                       .shapes = event->shapes,
                       .lane = pk_roc_rule_add_range(&sweep->rule, sweep->trace, event) & INT32_MAX,
                       .is_selected = pk_roc_selects(sweep->trace, event, 0)}};
  if (sweep->attribution->take_range)
    sweep->attribution->take_range(sweep->attribution->context, &span.range);
  return PK_SORTER_ADD(sweep->sorter, event->start, span);
}

static uint32_t identify(void *context, const struct pk_roc_event *kernel) {
  const struct pk_roc_attribution *attribution = ((struct sweep *)context)->attribution;
  return attribution->identify(attribution->context, kernel);
}

static struct pk_error *add_launch(void *context, const struct pk_roc_launch_endpoint *kernel,
                                   const struct pk_roc_launch_endpoint *call) {
  struct sweep *sweep = context;
  const struct pk_roc_launch_endpoint *launcher = call ? call : kernel;
  struct pk_roc_origin origin = {launcher->start, launcher->end, launcher->thread,
                                 launcher->process};
  bool may_be_in_range = sweep->has_ranges;
  if (call) {
    sweep->origins.has_linked = true;
  } else if (sweep->has_ranges) {
    // Kernels without an id come during the join's scan, and all others after it.
    if (kernel->correlation != PK_ROC_NONE)
      PK_TRY(pk_roc_origins_read_markers(&sweep->origins, sweep->trace));
    may_be_in_range =
        pk_roc_infer_origin(&sweep->origins, sweep->trace, kernel->correlation, &origin);
  }
  uint32_t call_name = call ? call->name : PK_NO_ID;
  if (!may_be_in_range) {
    struct pk_roc_launch launch = {
        .kernel = kernel->name,
        .call = call_name,
        .process = origin.process,
        .start = kernel->start,
        .duration = kernel->end - kernel->start,
        .thread = origin.thread,
        .call_start = origin.start,
        .lane = pk_roc_lane(&sweep->rule.lanes, origin.process, origin.thread),
        .helped_lane = PK_NO_ID};
    sweep->attribution->take_launch(sweep->attribution->context, &launch);
    return NULL;
  }
  struct pk_roc_claims claims = pk_roc_rule_claims(&sweep->rule, &origin);
  struct span span = {
      .range = {origin.start, origin.end, call_name, .lane = claims.own_lane & INT32_MAX},
      .duration = kernel->end - kernel->start,
      .thread = origin.thread,
      .thread_lane = claims.thread_lane,
      .helped_lane = claims.helped_lane,
      .process_lane = claims.process_lane,
      .kernel = kernel->name,
      .process = origin.process,
      .kernel_start = kernel->start,
      .is_launch = true,
      .is_inferred = origin.is_outside_own_ranges};
  return PK_SORTER_ADD(sweep->sorter, origin.start, span);
}

static void close_ended(struct ranges *open, uint64_t now) {
  size_t kept = 0;
  for (size_t i = 0; i < open->size; i++)
    if (open->data[i].end >= now)
      open->data[kept++] = open->data[i];
  open->size = kept;
}

// Of equal ranges the later in the file is the outer, as they are written when they end; but
// PyTorch lists them as they start.
static bool is_within(struct pk_roc_range earlier, struct pk_roc_range later, bool is_pytorch) {
  if (earlier.start != later.start)
    return earlier.start > later.start;
  return earlier.end == later.end ? !is_pytorch : earlier.end < later.end;
}

static void insert_by_nesting(struct ranges *ranges, struct pk_roc_range range, bool is_pytorch) {
  PK_PUSH(*ranges, range);
  struct pk_roc_range *at = &PK_LAST(*ranges);
  for (; at > ranges->data && is_within(at[-1], range, is_pytorch); at--)
    *at = at[-1];
  *at = range;
}

static void gather(struct sweep *sweep, uint32_t lane, const struct span *launch) {
  if (lane == PK_NO_ID)
    return;
  bool is_pytorch = pk_roc_process(sweep->trace, launch->process)->is_pytorch;
  struct ranges *open = &sweep->open.data[lane];
  close_ended(open, launch->range.start);
  PK_FOR_EACH (range, *open)
    if (range->end >= launch->range.end)
      insert_by_nesting(&sweep->enclosing, *range, is_pytorch);
    else if (launch->is_inferred && range->end > launch->range.start)
      sweep->origins.may_miss_work = true;
}

static void give_launch(struct sweep *sweep, const struct span *span) {
  sweep->enclosing.size = 0;
  gather(sweep, span->helped_lane, span);
  gather(sweep, span->thread_lane, span);
  gather(sweep, span->process_lane, span);
  struct pk_roc_launch launch = {.kernel = span->kernel,
                                 .call = span->range.name,
                                 .process = span->process,
                                 .start = span->kernel_start,
                                 .duration = span->duration,
                                 .thread = span->thread,
                                 .call_start = span->range.start,
                                 .ranges = sweep->enclosing.data,
                                 .range_count = sweep->enclosing.size,
                                 .lane = span->range.lane,
                                 .helped_lane = span->helped_lane};
  sweep->attribution->take_launch(sweep->attribution->context, &launch);
}

static struct pk_error *run_sweep(struct sweep *sweep) {
  PK_GROW_TO(sweep->open, sweep->rule.lanes.lanes.keys.size);
  for (;;) {
    uint64_t start;
    struct span span;
    bool has_span;
    PK_TRY(pk_sorter_next_struct(sweep->sorter, &start, &span, &has_span));
    if (!has_span)
      return NULL;
    if (span.is_launch) {
      give_launch(sweep, &span);
      continue;
    }
    struct ranges *open = &sweep->open.data[span.range.lane];
    // Nested ranges end from the last on, which spares a look at all that are open.
    while (open->size && PK_LAST(*open).end < start)
      open->size--;
    if (open->size == OPEN_LIMIT)
      close_ended(open, start);
    PK_PUSH(*open, span.range);
    if (open->size > OPEN_LIMIT)
      return pk_error_new("more than %d ranges of one thread are open at once", OPEN_LIMIT);
  }
}

static struct pk_error *require_ranges(struct sweep *sweep) {
  PK_TRY(pk_roc_require(sweep->trace, PK_ROC_ONLY(PK_ROC_MARKER)));
  if (!sweep->origins.has_linked)
    PK_TRY(pk_roc_origins_read_markers(&sweep->origins, sweep->trace));
  return pk_roc_require_origins(&sweep->origins, sweep->trace);
}

struct pk_error *pk_roc_attribute(struct pk_roc_trace *trace,
                                  const struct pk_roc_attribution *attribution) {
  PK_AUTO(sweep) sweep = {trace, attribution, pk_sorter_new(),
                          .rule.has_helpers = !trace->selection.keeps_to_own_thread};
  enum pk_roc_detail detail = attribution->identify ? PK_ROC_EVERYTHING : PK_ROC_LINKS;
  PK_TRY(pk_roc_scan(trace, &(struct pk_roc_query){PK_ROC_ONLY(PK_ROC_MARKER), detail,
                                                   PK_ROC_ALL_FILTERS, add_range, &sweep}));
  pk_roc_rule_finish(&sweep.rule);
  PK_TRY(pk_roc_join_launches(
      trace, &(struct pk_roc_join){.ignored_filters = attribution->ignored_filters,
                                   .origins = &sweep.origins,
                                   .identify = attribution->identify ? identify : NULL,
                                   .counter = attribution->counter,
                                   .handle = add_launch,
                                   .needs_call_names = true,
                                   .context = &sweep}));
  if (attribution->needs_ranges)
    PK_TRY(require_ranges(&sweep));
  PK_TRY(run_sweep(&sweep));
  if (attribution->provenance && pk_roc_ranges_may_lack_kernels(&sweep.origins)) {
    pk_provenance_note(attribution->provenance,
                       "Ranges may lack kernels, since the trace does not link all to a launch.");
    attribution->provenance->shortfalls |= PK_MISSED_CALLERS;
  }
  // --range gives this warning itself.
  if (!(trace->selection.filters & PK_ROC_BY_RANGE))
    pk_roc_warn_of_origins(&sweep.origins);
  return NULL;
}

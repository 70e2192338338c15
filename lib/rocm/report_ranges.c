// GPU time per roctx range. A kernel belongs to the ranges that enclose its launching call, so
// ranges and calls are swept together in order of their start.
#include "join.h"

#include "profkit/support/diagnostics.h"

#include <inttypes.h>

static const struct pk_column columns[] = {
    {"name", "Name", PK_COLUMN_NAME},         {"calls", "Calls", PK_COLUMN_COUNT},
    {"cpu_ns", "CPU", PK_COLUMN_NANOSECONDS}, {"kernels", "Kernels", PK_COLUMN_COUNT},
    {"gpu_ns", "GPU", PK_COLUMN_NANOSECONDS}, {"self_gpu_ns", "Self GPU", PK_COLUMN_NANOSECONDS},
};

struct range_total {
  uint64_t calls, kernels;
  uint64_t last_launch; // so that a range inside one of its own name adds nothing
  pk_u128 cpu, gpu, self_gpu;
};

// A range, or without a name a kernel's launching call.
struct span {
  uint64_t start, end, gpu;
  uint32_t lane, process_lane, name;
  uint32_t is_counted; // a range that the filters leave out still takes its own self time
};

struct open_ranges {
  struct span *data;
  size_t size, capacity;
};

struct ranges {
  struct pk_roc_trace *trace;
  struct pk_sorter *sorter;
  struct pk_roc_lanes lanes;
  PK_VECTOR(struct range_total) by_name;
  PK_VECTOR(struct open_ranges) open; // by lane
  uint64_t launches;
  struct range_total outside;
};

static void ranges_cleanup(struct ranges *ranges) {
  pk_sorter_free(ranges->sorter);
  pk_roc_lanes_cleanup(&ranges->lanes);
  free(ranges->by_name.data);
  PK_FOR_EACH (open, ranges->open)
    free(open->data);
  free(ranges->open.data);
}

static struct pk_error *add_range(void *context, const struct pk_roc_event *event) {
  struct ranges *ranges = context;
  if (event->start == event->end)
    return NULL;
  struct span range = {event->start, event->end, .name = event->name};
  range.lane = pk_roc_lane(&ranges->lanes, event->process, event->thread);
  range.is_counted = pk_roc_selects(ranges->trace, event, 0);
  PK_COVER(ranges->by_name, event->name);
  if (range.is_counted) {
    ranges->by_name.data[event->name].calls++;
    ranges->by_name.data[event->name].cpu += event->end - event->start;
  }
  return PK_SORTER_ADD(ranges->sorter, range.start, range);
}

static struct pk_error *add_launch(void *context, const struct pk_roc_party *kernel,
                                   const struct pk_roc_party *call) {
  struct ranges *ranges = context;
  if (!call) {
    ranges->outside.kernels++;
    ranges->outside.gpu += kernel->end - kernel->start;
    return NULL;
  }
  struct span launch = {call->start, call->end, kernel->end - kernel->start, .name = PK_NO_ID};
  launch.lane = pk_roc_lane(&ranges->lanes, call->process, call->thread);
  launch.process_lane = pk_roc_lane(&ranges->lanes, call->process, PK_ROC_NONE);
  return PK_SORTER_ADD(ranges->sorter, launch.start, launch);
}

static void close_ended(struct open_ranges *open, uint64_t now) {
  size_t kept = 0;
  for (size_t i = 0; i < open->size; i++)
    if (open->data[i].end >= now)
      open->data[kept++] = open->data[i];
  open->size = kept;
}

// Returns the innermost range so far. Of equal ones that is the first, as ranges are written when
// they end.
static const struct span *charge_lane(struct ranges *ranges, uint32_t lane,
                                      const struct span *launch, const struct span *innermost) {
  struct open_ranges *open = &ranges->open.data[lane];
  close_ended(open, launch->start);
  PK_FOR_EACH (range, *open) {
    if (range->end < launch->end)
      continue;
    if (!innermost || range->start > innermost->start ||
        (range->start == innermost->start && range->end < innermost->end))
      innermost = range;
    struct range_total *total = &ranges->by_name.data[range->name];
    if (range->is_counted && total->last_launch != ranges->launches) {
      total->last_launch = ranges->launches;
      total->kernels++;
      total->gpu += launch->gpu;
    }
  }
  return innermost;
}

static void charge(struct ranges *ranges, const struct span *launch) {
  ranges->launches++;
  const struct span *innermost = charge_lane(ranges, launch->lane, launch, NULL);
  if (launch->process_lane != launch->lane)
    innermost = charge_lane(ranges, launch->process_lane, launch, innermost);
  if (!innermost) {
    ranges->outside.kernels++;
    ranges->outside.gpu += launch->gpu;
  } else if (innermost->is_counted) {
    ranges->by_name.data[innermost->name].self_gpu += launch->gpu;
  }
}

static struct pk_error *sweep(struct ranges *ranges) {
  enum { OPEN_LIMIT = 10000 };
  PK_COVER(ranges->open, ranges->lanes.lanes.keys.size);
  for (;;) {
    uint64_t start;
    struct span span;
    bool has_span;
    PK_TRY(pk_roc_next_sorted(ranges->sorter, &start, &span, &has_span));
    if (!has_span)
      return NULL;
    if (span.name == PK_NO_ID) {
      charge(ranges, &span);
      continue;
    }
    struct open_ranges *open = &ranges->open.data[span.lane];
    close_ended(open, start);
    PK_PUSH(*open, span);
    if (open->size > OPEN_LIMIT)
      return pk_error_new("more than %d ranges of one thread are open at once", OPEN_LIMIT);
  }
}

struct pk_error *pk_roc_report_ranges(struct pk_roc_trace *trace,
                                      const struct pk_roc_report_options *options,
                                      struct pk_output *output) {
  PK_AUTO(ranges) ranges = {trace, pk_sorter_new()};
  PK_TRY(pk_roc_scan(trace, &(struct pk_roc_query){PK_ROC_ONLY(PK_ROC_MARKER), PK_ROC_LINKS,
                                                   PK_ROC_ALL_FILTERS, add_range, &ranges}));
  PK_TRY(pk_roc_require(trace, PK_ROC_ONLY(PK_ROC_MARKER)));
  PK_TRY(pk_roc_join_launches(trace, PK_ROC_BY_NAME | PK_ROC_BY_TIME, add_launch, &ranges));
  PK_TRY(sweep(&ranges));
  PK_AUTO(pk_rows) rows = PK_ROWS(columns);
  for (uint32_t name = 0; name < ranges.by_name.size; name++) {
    const struct range_total *total = &ranges.by_name.data[name];
    if (total->calls)
      PK_ADD_ROW(&rows, pk_roc_text_cell(trace, name), pk_number_cell(total->calls),
                 pk_number_cell(total->cpu), pk_number_cell(total->kernels),
                 pk_number_cell(total->gpu), pk_number_cell(total->self_gpu));
  }
  pk_rows_sort(&rows, 4);
  PK_TRY(pk_rows_write(&rows, options->top, options->format, output));
  if (options->format == PK_REPORT_TABLE && ranges.outside.kernels) {
    pk_put_format(&output->pending, "(in no range: %" PRIu64 " kernel%s, ", ranges.outside.kernels,
                  pk_plural(ranges.outside.kernels));
    pk_put_duration(&output->pending, (__int128)ranges.outside.gpu);
    pk_put(&output->pending, ")\n");
  }
  return NULL;
}

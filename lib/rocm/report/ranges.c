// GPU time per roctx range.
#include "../trace/launch/attribution.h"
#include "report.h"

#include "profkit/support/base/diagnostics.h"

#include <inttypes.h>

static const struct pk_column columns[] = {
    {"name", "Name", PK_COLUMN_NAME},
    {"calls", "Calls", PK_COLUMN_COUNT},
    {"cpu_ns", "CPU", PK_COLUMN_NANOSECONDS},
    {"kernels", "Kernels", PK_COLUMN_COUNT},
    {"gpu_ns", "GPU", PK_COLUMN_NANOSECONDS},
    {"self_gpu_ns", "Self GPU", PK_COLUMN_NANOSECONDS},
    {"other_threads_ns", "Other threads", PK_COLUMN_NANOSECONDS},
};

struct range_total {
  uint64_t calls, kernels;
  uint64_t last_launch, last_own_launch; // so that a range inside one of its name adds nothing
  pk_u128 cpu, gpu, self_gpu;
  pk_u128 own_gpu; // without the launches of helper threads
};

struct ranges {
  PK_VECTOR(struct range_total) by_name;
  uint64_t launches;
  struct range_total outside;
};

static void ranges_cleanup(struct ranges *ranges) { free(ranges->by_name.data); }

static void add_range(void *context, const struct pk_roc_range *range) {
  struct ranges *ranges = context;
  PK_GROW_TO(ranges->by_name, range->name);
  if (range->is_selected) {
    ranges->by_name.data[range->name].calls++;
    ranges->by_name.data[range->name].cpu += range->end - range->start;
  }
}

// A range that the filters leave out still takes its own self time.
static void add_launch(void *context, const struct pk_roc_launch *launch) {
  struct ranges *ranges = context;
  ranges->launches++;
  if (!launch->range_count) {
    ranges->outside.kernels++;
    ranges->outside.gpu += launch->duration;
  }
  for (size_t i = 0; i < launch->range_count; i++) {
    struct range_total *total = &ranges->by_name.data[launch->ranges[i].name];
    if (!launch->ranges[i].is_selected)
      continue;
    total->self_gpu += i + 1 == launch->range_count ? launch->duration : 0;
    if (total->last_launch != ranges->launches) {
      total->last_launch = ranges->launches;
      total->kernels++;
      total->gpu += launch->duration;
    }
    if (launch->ranges[i].lane != launch->helped_lane &&
        total->last_own_launch != ranges->launches) {
      total->last_own_launch = ranges->launches;
      total->own_gpu += launch->duration;
    }
  }
}

struct pk_error *pk_roc_report_ranges(struct pk_roc_trace *trace,
                                      const struct pk_roc_report_options *options,
                                      struct pk_output *output) {
  PK_AUTO(ranges) ranges = {0};
  struct pk_roc_attribution attribution = {.ignored_filters = PK_ROC_BY_NAME | PK_ROC_BY_TIME,
                                           .take_range = add_range,
                                           .take_launch = add_launch,
                                           .context = &ranges,
                                           .needs_ranges = true};
  PK_TRY(pk_roc_attribute(trace, &attribution));
  bool has_helpers = false;
  PK_FOR_EACH (total, ranges.by_name)
    has_helpers |= total->gpu != total->own_gpu;
  PK_AUTO(pk_table) rows = PK_TABLE(columns);
  rows.column_count -= pk_is_for_people(options->format) && !has_helpers;
  for (uint32_t name = 0; name < ranges.by_name.size; name++) {
    const struct range_total *total = &ranges.by_name.data[name];
    if (total->calls)
      PK_ADD_ROW(&rows, pk_roc_text_cell(trace, name), pk_number_cell(total->calls),
                 pk_number_cell(total->cpu), pk_number_cell(total->kernels),
                 pk_number_cell(total->gpu), pk_number_cell(total->self_gpu),
                 pk_number_cell(total->gpu - total->own_gpu));
  }
  pk_table_sort(&rows, 4);
  PK_TRY(pk_table_write_top(&rows, options->top, options->format, output));
  if (pk_is_for_people(options->format) && ranges.outside.kernels) {
    pk_roc_start_footnote(options, output);
    pk_put_format(&output->pending, "(in no range: %" PRIu64 " kernel%s, ", ranges.outside.kernels,
                  pk_plural(ranges.outside.kernels));
    pk_put_duration(&output->pending, (__int128)ranges.outside.gpu);
    pk_put(&output->pending, ")\n");
  }
  return NULL;
}

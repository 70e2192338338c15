// Per kernel name, the time from the end of the launching call to the kernel's start.
#include "../trace/launch/join.h"
#include "report.h"

#include "profkit/model/latencies.h"

static const struct pk_column columns[] = {
    {"name", "Name", PK_COLUMN_NAME},
    {"kernels", "Kernels", PK_COLUMN_COUNT},
    {"unattributed", "No call", PK_COLUMN_COUNT},
    {"min_ns", "Min", PK_COLUMN_NANOSECONDS},
    {"median_ns", "Median", PK_COLUMN_NANOSECONDS},
    {"max_ns", "Max", PK_COLUMN_NANOSECONDS},
};

// A kernel may start before its call ends, so delays are kept with a bias. A small one keeps them
// compact.
struct launches {
  uint64_t bias;
  bool needs_more_bias;
  struct pk_latencies delays;
  PK_VECTOR(uint64_t) kernels; // by name
};

static void launches_cleanup(struct launches *launches) {
  pk_latencies_cleanup(&launches->delays);
  free(launches->kernels.data);
}

static struct pk_error *add_launch(void *context, const struct pk_roc_launch_endpoint *kernel,
                                   const struct pk_roc_launch_endpoint *call) {
  struct launches *launches = context;
  PK_GROW_TO(launches->kernels, kernel->name);
  launches->kernels.data[kernel->name]++;
  if (!call)
    return NULL;
  __int128 biased = (__int128)kernel->start - call->end + launches->bias;
  launches->needs_more_bias |= biased < 0 || biased > UINT64_MAX;
  pk_latencies_add(&launches->delays, kernel->name, (uint64_t)biased);
  return pk_latencies_settle(&launches->delays);
}

static struct pk_error *read_launches(struct pk_roc_trace *trace, uint64_t bias,
                                      struct launches *launches) {
  launches_cleanup(launches);
  *launches = (struct launches){.bias = bias, .delays.keeps_percentiles = true};
  return pk_roc_join_launches(trace,
                              &(struct pk_roc_join){.handle = add_launch, .context = launches});
}

static struct pk_cell delay_cell(const struct launches *launches, uint64_t calls, uint64_t biased) {
  return (struct pk_cell){.integer = (__int128)biased - launches->bias, .is_missing = !calls};
}

struct pk_error *pk_roc_report_launches(struct pk_roc_trace *trace,
                                        const struct pk_roc_report_options *options,
                                        struct pk_output *output) {
  PK_AUTO(launches) launches = {0};
  PK_TRY(read_launches(trace, UINT64_C(1) << 29, &launches));
  PK_TRY(pk_roc_require(trace, PK_ROC_API_CALLS));
  if (launches.needs_more_bias)
    PK_TRY(read_launches(trace, UINT64_C(1) << 63, &launches));
  if (launches.needs_more_bias)
    return pk_error_new("a kernel and its API call are centuries apart");
  size_t count = launches.kernels.size;
  PK_AUTO_FREE struct pk_latency *delays = PK_NEW(struct pk_latency, count);
  PK_TRY(pk_latencies_summarize(&launches.delays, NULL, trace->sources.threads, delays));
  PK_AUTO(pk_table) rows = PK_TABLE(columns);
  for (uint32_t name = 0; name < count; name++) {
    uint64_t kernels = launches.kernels.data[name], joined = delays[name].calls;
    if (kernels)
      PK_ADD_ROW(&rows, pk_roc_text_cell(trace, name), pk_number_cell(kernels),
                 pk_number_cell(kernels - joined), delay_cell(&launches, joined, delays[name].min),
                 delay_cell(&launches, joined, delays[name].percentiles[PK_MEDIAN]),
                 delay_cell(&launches, joined, delays[name].max));
  }
  pk_table_sort(&rows, 1);
  return pk_table_write_top(&rows, options->top, options->format, output);
}

#include "profkit/rocm/stats.h"

#include "profkit/rocm/trace.h"
#include "profkit/support/escape.h"

#include <math.h>

static void add_spans(void *stats, const struct pk_roc_span *spans, size_t count) {
  for (size_t i = 0; i < count; i++)
    pk_stats_add(stats, spans[i].name, spans[i].end - spans[i].start);
}

struct pk_error *pk_roc_stats_read(struct pk_input *input, unsigned threads,
                                   struct pk_stats *stats) {
  return pk_roc_scan(input, threads, &(struct pk_roc_consumer){stats->names, add_spans, stats});
}

// rocprofv3's arithmetic, for its last digits, wherever it neither wraps nor cancels.
static double stddev_as_rocprofv3(const struct pk_durations *durations) {
  double exact = (double)pk_durations_stddev(durations);
  if (durations->calls < 2 || durations->total > UINT32_MAX)
    return exact;
  double calls = (double)durations->calls;
  double total_squared = (double)(durations->total * durations->total);
  double theirs = sqrt(fabs(((double)durations->squares - total_squared / calls) / (calls - 1)));
  return fabs(theirs - exact) < 0.5 ? theirs : exact;
}

static void put_nanoseconds(struct pk_buffer *out, double value) {
  if (value > 0.01)
    pk_put_fixed(out, value, 0, 6);
  else
    pk_put_format(out, "%.8e", value);
}

static void put_percentage(struct pk_buffer *out, double value) {
  if (value > 0.01)
    pk_put_fixed(out, value, 0, value >= 1 ? 2 : 4);
  else
    pk_put_format(out, "%.3e", value);
}

struct pk_error *pk_roc_stats_write_csv(const struct pk_stats *stats, struct pk_output *output) {
  struct pk_buffer *out = &output->pending;
  pk_put(out, "\"Name\",\"Calls\",\"TotalDurationNs\",\"AverageNs\",\"Percentage\",\"MinNs\","
              "\"MaxNs\",\"StdDev\"\n");
  PK_FOR_EACH (name, stats->ranking) {
    const struct pk_durations *durations = &stats->by_name.data[*name];
    pk_put_csv_text(out, pk_strpool_get(stats->names, *name));
    pk_put_char(out, ',');
    pk_put_u64(out, durations->calls);
    pk_put_char(out, ',');
    pk_put_u128(out, durations->total);
    pk_put_char(out, ',');
    put_nanoseconds(out, (double)durations->total / (double)durations->calls);
    pk_put_char(out, ',');
    put_percentage(out, pk_stats_percentage(stats, *name));
    pk_put_char(out, ',');
    pk_put_u64(out, durations->min);
    pk_put_char(out, ',');
    pk_put_u64(out, durations->max);
    pk_put_char(out, ',');
    put_nanoseconds(out, stddev_as_rocprofv3(durations));
    pk_put_char(out, '\n');
    PK_TRY(pk_output_drain(output));
  }
  return NULL;
}

// Calls and durations per name. As CSV, the columns are those of rocprofv3's *_stats.csv.
#include "totals.h"

#include "profkit/support/base/escape.h"

#include <math.h>

static const struct pk_column all_columns[] = {
    {"kind", "Kind", PK_COLUMN_NAME},
    {"name", "Name", PK_COLUMN_NAME},
    {"calls", "Calls", PK_COLUMN_COUNT},
    {"total_ns", "Total", PK_COLUMN_NANOSECONDS},
    {"average_ns", "Average", PK_COLUMN_NANOSECONDS},
    {"percentage", "Share", PK_COLUMN_PERCENT},
    {"min_ns", "Min", PK_COLUMN_NANOSECONDS},
    {"max_ns", "Max", PK_COLUMN_NANOSECONDS},
    {"stddev_ns", "Std dev", PK_COLUMN_NANOSECONDS},
    {"median_ns", "Median", PK_COLUMN_NANOSECONDS},
    {"p90_ns", "P90", PK_COLUMN_NANOSECONDS},
    {"p99_ns", "P99", PK_COLUMN_NANOSECONDS},
};

struct line {
  uint32_t group, name;
  uint64_t percentiles[PK_PERCENTILES];
};

struct report {
  struct pk_roc_totals totals;
  PK_VECTOR(struct line) lines;
  bool has_kinds, has_percentiles;
  unsigned threads;
};

static void report_cleanup(struct report *report) {
  pk_roc_totals_cleanup(&report->totals);
  free(report->lines.data);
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

static void put_figures(struct pk_buffer *out, const struct pk_stats *stats, uint32_t name) {
  const struct pk_durations *durations = &stats->by_name.data[name];
  pk_put_csv_text(out, pk_strpool_get(stats->names, name));
  pk_put_char(out, ',');
  pk_put_u64(out, durations->calls);
  pk_put_char(out, ',');
  pk_put_u128(out, durations->total);
  pk_put_char(out, ',');
  put_nanoseconds(out, (double)durations->total / (double)durations->calls);
  pk_put_char(out, ',');
  put_percentage(out, pk_stats_percentage(stats, name));
  pk_put_char(out, ',');
  pk_put_u64(out, durations->min);
  pk_put_char(out, ',');
  pk_put_u64(out, durations->max);
  pk_put_char(out, ',');
  put_nanoseconds(out, stddev_as_rocprofv3(durations));
}

static struct pk_error *write_csv(const struct report *report, struct pk_output *output) {
  struct pk_buffer *out = &output->pending;
  pk_put(out, report->has_kinds ? "\"kind\"," : "");
  pk_put(out, "\"Name\",\"Calls\",\"TotalDurationNs\",\"AverageNs\",\"Percentage\",\"MinNs\","
              "\"MaxNs\",\"StdDev\"");
  pk_put(out, report->has_percentiles ? ",\"median_ns\",\"p90_ns\",\"p99_ns\"\n" : "\n");
  PK_FOR_EACH (line, report->lines) {
    if (report->has_kinds)
      pk_put_format(out, "\"%s\",", pk_roc_kinds[line->group].name);
    put_figures(out, &report->totals.groups[line->group], line->name);
    for (size_t i = 0; report->has_percentiles && i < PK_PERCENTILES; i++) {
      pk_put_char(out, ',');
      pk_put_u64(out, line->percentiles[i]);
    }
    pk_put_char(out, '\n');
    PK_TRY(pk_output_drain(output));
  }
  return NULL;
}

static void fill_row(const void *context, size_t row, struct pk_cell *cells) {
  const struct report *report = context;
  const struct line *line = &report->lines.data[row];
  const struct pk_stats *stats = &report->totals.groups[line->group];
  const struct pk_durations *durations = &stats->by_name.data[line->name];
  if (report->has_kinds)
    *cells++ = pk_name_cell(pk_str_of(pk_roc_kinds[line->group].name));
  *cells++ = pk_name_cell(pk_strpool_get(stats->names, line->name));
  *cells++ = pk_number_cell(durations->calls);
  *cells++ = pk_number_cell(durations->total);
  *cells++ = pk_number_cell(pk_divide_rounded(durations->total, durations->calls));
  *cells++ = pk_real_cell(pk_stats_percentage(stats, line->name));
  *cells++ = pk_number_cell(durations->min);
  *cells++ = pk_number_cell(durations->max);
  *cells++ = pk_number_cell((pk_u128)rintl(pk_durations_stddev(durations)));
  for (size_t i = 0; report->has_percentiles && i < PK_PERCENTILES; i++)
    *cells++ = pk_number_cell(line->percentiles[i]);
}

static struct pk_error *add_lines(struct report *report, uint32_t group, size_t top) {
  const struct pk_stats *stats = &report->totals.groups[group];
  size_t count = report->has_percentiles ? stats->by_name.size : 0;
  PK_AUTO_FREE struct pk_latency *latencies = PK_NEW(struct pk_latency, count);
  if (count)
    PK_TRY(
        pk_latencies_summarize(&report->totals.latencies[group], NULL, report->threads, latencies));
  for (size_t place = 0; place < PK_MIN(stats->ranking.size, top); place++) {
    struct line line = {group, stats->ranking.data[place]};
    if (count)
      memcpy(line.percentiles, latencies[line.name].percentiles, sizeof line.percentiles);
    PK_PUSH(report->lines, line);
  }
  return NULL;
}

struct pk_error *pk_roc_report_stats(struct pk_roc_trace *trace,
                                     const struct pk_roc_report_options *options,
                                     struct pk_output *output) {
  PK_AUTO(report) report = {.totals.by_domain = options->kind == PK_ROC_DOMAINS,
                            .has_percentiles = options->adds_percentiles,
                            .threads = trace->sources.threads};
  pk_roc_totals_start(&report.totals, trace, options->adds_percentiles);
  unsigned kinds = options->kind < PK_ROC_DOMAINS ? PK_ROC_ONLY(options->kind) : PK_ROC_TIMED_KINDS;
  PK_TRY(pk_roc_scan(
      trace, &(struct pk_roc_query){kinds, PK_ROC_TIMES, 0, pk_roc_totals_add, &report.totals}));
  if (kinds != PK_ROC_TIMED_KINDS || !(pk_roc_kinds_offered(trace) & kinds))
    PK_TRY(pk_roc_require(trace, kinds));
  report.has_kinds = !report.totals.by_domain && __builtin_popcount(trace->kinds_found & kinds) > 1;
  pk_roc_totals_rank(&report.totals);
  for (uint32_t group = 0; group < PK_ROC_EACH_KIND; group++)
    PK_TRY(add_lines(&report, group, options->top));
  if (options->format == PK_REPORT_CSV)
    return write_csv(&report, output);
  size_t count =
      PK_COUNT(all_columns) - !report.has_kinds - (report.has_percentiles ? 0 : PK_PERCENTILES);
  struct pk_table table = {all_columns + !report.has_kinds, count, report.lines.size, fill_row,
                           &report};
  return pk_table_write(&table, options->format, output);
}

// A column per counter, and a row per dispatch or kernel.
#include "dispatch_total.h"
#include "profkit/support/base/diagnostics.h"
#include "report.h"

// One counter of one kernel.
struct sum {
  long double value;
  uint64_t dispatches;
};

struct row {
  struct pk_roc_dispatch_total total;
  uint64_t dispatch, workgroups;
  size_t first_reading;
  uint32_t reading_count, device;
};

struct counters {
  struct pk_roc_trace *trace;
  const struct pk_roc_report_options *options;
  struct pk_pattern *pattern;
  struct pk_roc_dispatch_scan scan;
  PK_VECTOR(struct row) rows;
  PK_VECTOR(struct pk_roc_reading) readings; // those of each row are together
  uint32_t *places;                          // among the columns, by counter

  // By kernel.
  struct pk_idmap names, sum_ids; // the latter by row and counter
  PK_VECTOR(struct sum) sums;
  uint32_t *row_order;
};

static void counters_cleanup(struct counters *counters) {
  pk_pattern_free(counters->pattern);
  pk_roc_dispatch_scan_cleanup(&counters->scan);
  free(counters->rows.data);
  free(counters->readings.data);
  free(counters->places);
  pk_idmap_cleanup(&counters->names);
  pk_idmap_cleanup(&counters->sum_ids);
  free(counters->sums.data);
  free(counters->row_order);
}

static bool is_by_dispatch(const struct counters *counters) {
  return counters->options->grouping == PK_ROC_BY_DISPATCH;
}

static bool is_chosen(void *context, struct pk_str name) {
  const struct counters *counters = context;
  return !counters->pattern || pk_pattern_matches(counters->pattern, name.data);
}

static struct pk_error *keep_dispatch(void *context, const struct pk_roc_dispatch *dispatch,
                                      const struct pk_roc_reading *readings, size_t count) {
  struct counters *counters = context;
  if (counters->rows.size == counters->options->top)
    return NULL;
  PK_PUSH(counters->rows, (struct row){.dispatch = dispatch->id,
                                       .workgroups = dispatch->workgroups,
                                       .first_reading = counters->readings.size,
                                       .reading_count = (uint32_t)count,
                                       .device = dispatch->device});
  pk_roc_add_dispatch(&PK_LAST(counters->rows).total, dispatch);
  PK_APPEND(counters->readings, readings, count);
  return NULL;
}

static struct pk_error *add_to_kernel(void *context, const struct pk_roc_dispatch *dispatch,
                                      const struct pk_roc_reading *readings, size_t count) {
  struct counters *counters = context;
  uint32_t row = pk_idmap_intern(&counters->names, dispatch->name);
  PK_GROW_TO(counters->rows, row);
  pk_roc_add_dispatch(&counters->rows.data[row].total, dispatch);
  for (size_t i = 0; i < count; i++) {
    uint32_t id = pk_idmap_intern(&counters->sum_ids, pk_pair(row, readings[i].counter));
    PK_GROW_TO(counters->sums, id);
    counters->sums.data[id].value += readings[i].value;
    counters->sums.data[id].dispatches++;
  }
  return NULL;
}

static bool is_averaged(const struct counters *counters, uint32_t counter) {
  return counters->options->averages_counters ||
         (!counters->options->adds_counters && counters->scan.counters.data[counter].is_rate);
}

static int compare_kernels(uint32_t a, uint32_t b, const void *context) {
  const struct counters *counters = context;
  return pk_roc_compare_dispatch_totals(counters->trace, &counters->rows.data[a].total,
                                        &counters->rows.data[b].total);
}

static uint64_t key_of_sum(uint32_t id, const void *keys) { return ((const uint64_t *)keys)[id]; }

// Turns the sums into the readings of their rows.
static void finish_kernels(struct counters *counters) {
  const uint64_t *keys = counters->sum_ids.keys.data;
  PK_AUTO_FREE uint32_t *order = PK_NEW(uint32_t, counters->sums.size);
  for (uint32_t id = 0; id < counters->sums.size; id++)
    order[id] = id;
  pk_sort_ids_by_key(order, counters->sums.size, key_of_sum, keys);
  for (size_t i = 0; i < counters->sums.size; i++) {
    struct row *row = &counters->rows.data[keys[order[i]] >> 32];
    uint32_t counter = (uint32_t)keys[order[i]];
    struct sum sum = counters->sums.data[order[i]];
    if (is_averaged(counters, counter))
      sum.value /= sum.dispatches;
    if (!row->reading_count++)
      row->first_reading = i;
    PK_PUSH(counters->readings,
            (struct pk_roc_reading){.counter = counter, .value = (double)sum.value});
  }
  counters->row_order = pk_sorted_ids(counters->rows.size, compare_kernels, counters);
}

static const char *name_of(const struct counters *counters, uint32_t counter) {
  return pk_roc_text(counters->trace, counters->scan.counters.data[counter].name).data;
}

static int compare_counters(uint32_t a, uint32_t b, const void *counters) {
  return strverscmp(name_of(counters, a), name_of(counters, b));
}

static const struct pk_column dispatch_columns[] = {
    {"name", "Kernel", PK_COLUMN_NAME},
    {"dispatch", "Dispatch", PK_COLUMN_COUNT},
    {"duration_ns", "Time", PK_COLUMN_NANOSECONDS},
};
static const struct pk_column kernel_columns[] = {
    {"name", "Kernel", PK_COLUMN_NAME},
    {"dispatches", "Dispatches", PK_COLUMN_COUNT},
    {"total_ns", "Time", PK_COLUMN_NANOSECONDS},
};
static const struct pk_column last_dispatch_columns[] = {
    {"device", "Device", PK_COLUMN_NAME},
    {"workgroups", "Workgroups", PK_COLUMN_COUNT},
};

// By kernel, the heading says how the dispatches' values were combined.
static struct pk_column column_of(const struct counters *counters, uint32_t counter) {
  const char *name = name_of(counters, counter);
  if (is_by_dispatch(counters))
    return (struct pk_column){name, name, PK_COLUMN_REAL};
  PK_AUTO(pk_buffer) heading = {0};
  pk_put_format(&heading, "%s (%s)", name, is_averaged(counters, counter) ? "mean" : "sum");
  uint32_t text = pk_strpool_intern(counters->trace->names, pk_buffer_str(&heading));
  return (struct pk_column){name, pk_roc_text(counters->trace, text).data, PK_COLUMN_REAL};
}

static void fill_row(const void *context, size_t place, struct pk_cell *cells) {
  const struct counters *counters = context;
  bool by_dispatch = is_by_dispatch(counters);
  const struct row *row = &counters->rows.data[by_dispatch ? place : counters->row_order[place]];
  *cells++ = pk_roc_text_cell(counters->trace, row->total.name);
  *cells++ = pk_roc_number_cell(by_dispatch ? row->dispatch : row->total.dispatches);
  *cells++ = pk_cell_if(!row->total.lacks_times, pk_number_cell(row->total.duration));
  for (size_t i = 0; i < counters->scan.counters.size; i++)
    cells[i].is_missing = true;
  for (size_t i = 0; i < row->reading_count; i++) {
    const struct pk_roc_reading *reading = &counters->readings.data[row->first_reading + i];
    cells[counters->places[reading->counter]] = pk_real_cell(reading->value);
  }
  if (by_dispatch) {
    cells += counters->scan.counters.size;
    *cells++ = pk_name_cell(pk_roc_device_label(counters->trace, row->device));
    *cells = pk_roc_number_cell(row->workgroups);
  }
}

static struct pk_error *read_counters(struct counters *counters) {
  const char *pattern = counters->options->counter_pattern;
  if (pattern)
    PK_TRY(
        pk_error_within(pk_pattern_new(pattern, PK_PATTERN_PERL, &counters->pattern), "--counter"));
  counters->scan = (struct pk_roc_dispatch_scan){
      is_chosen, is_by_dispatch(counters) ? keep_dispatch : add_to_kernel, counters};
  PK_TRY(pk_roc_scan_dispatches(counters->trace, &counters->scan));
  PK_TRY(pk_error_within(pk_pattern_check(counters->pattern), "--counter"));
  if (pattern && !counters->scan.counters.size)
    pk_warn("--counter keeps nothing; the report without it lists the counters");
  if (!is_by_dispatch(counters))
    finish_kernels(counters);
  return NULL;
}

struct pk_error *pk_roc_report_counters(struct pk_roc_trace *trace,
                                        const struct pk_roc_report_options *options,
                                        struct pk_output *output) {
  PK_AUTO(counters) counters = {trace, options};
  PK_TRY(read_counters(&counters));
  bool by_dispatch = is_by_dispatch(&counters);
  size_t count = counters.scan.counters.size;
  PK_AUTO_FREE uint32_t *order = pk_sorted_ids(count, compare_counters, &counters);
  counters.places = PK_NEW(uint32_t, count);

  PK_AUTO_VECTOR(struct pk_column) columns = {0};
  PK_APPEND(columns, by_dispatch ? dispatch_columns : kernel_columns, PK_COUNT(kernel_columns));
  for (uint32_t place = 0; place < count; place++) {
    counters.places[order[place]] = place;
    PK_PUSH(columns, column_of(&counters, order[place]));
  }
  PK_APPEND(columns, last_dispatch_columns, by_dispatch ? PK_COUNT(last_dispatch_columns) : 0);
  struct pk_table table = {columns.data, columns.size, PK_MIN(counters.rows.size, options->top),
                           fill_row, &counters};
  return pk_table_write(&table, options->format, output);
}

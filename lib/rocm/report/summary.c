// The first rows of the other reports, on one screen.
#include "../trace/activity.h"
#include "totals.h"

#include <inttypes.h>

// As data, all sections are one table.
static const struct pk_column data_columns[] = {
    {"section", NULL, PK_COLUMN_NAME},       {"name", NULL, PK_COLUMN_NAME},
    {"count", NULL, PK_COLUMN_COUNT},        {"total_ns", NULL, PK_COLUMN_NANOSECONDS},
    {"percentage", NULL, PK_COLUMN_PERCENT}, {"detail", NULL, PK_COLUMN_NAME},
};

struct summary {
  struct pk_roc_trace *trace;
  const struct pk_roc_report_options *options;
  struct pk_output *output;
  struct pk_roc_totals totals;
  struct pk_roc_activity activity, filtered; // the second only where filters make it differ
  PK_VECTOR(struct pk_roc_window) spans;     // by host
  uint64_t counts[PK_ROC_KINDS], elapsed;
  struct pk_table data;
};

static void summary_cleanup(struct summary *summary) {
  pk_roc_totals_cleanup(&summary->totals);
  pk_roc_activity_cleanup(&summary->activity);
  pk_roc_activity_cleanup(&summary->filtered);
  free(summary->spans.data);
  pk_table_cleanup(&summary->data);
}

static struct pk_error *add_event(void *context, const struct pk_roc_event *event) {
  struct summary *summary = context;
  summary->counts[event->kind]++;
  if (!(PK_ROC_ONLY(event->kind) & PK_ROC_TIMED_KINDS))
    return NULL;
  uint32_t host = pk_roc_process(summary->trace, event->process)->host;
  while (summary->spans.size <= host)
    PK_PUSH(summary->spans, (struct pk_roc_window){UINT64_MAX, 0});
  struct pk_roc_window *span = &summary->spans.data[host],
                       part = pk_roc_clip(summary->trace, event);
  *span = (struct pk_roc_window){PK_MIN(span->from, part.from), PK_MAX(span->to, part.to)};
  summary->elapsed = PK_MAX(summary->elapsed, span->to - span->from);
  return pk_roc_totals_add(&summary->totals, event);
}

// A section's rows have all the columns of the data but the first.
static struct pk_table start_section(struct pk_column columns[5], const char *const headings[5]) {
  for (size_t i = 0; i < 5; i++)
    columns[i] = (struct pk_column){NULL, headings[i], data_columns[i + 1].type};
  return (struct pk_table){columns, 5};
}

struct view {
  const struct pk_table *rows;
  size_t shown[5], count;
};

static void fill_shown(const void *context, size_t row, struct pk_cell *cells) {
  const struct view *view = context;
  for (size_t i = 0; i < view->count; i++)
    cells[i] = view->rows->cells.data[row * view->rows->column_count + view->shown[i]];
}

// People see only the columns that have a heading and some value.
static struct pk_error *end_section(struct summary *summary, const char *section,
                                    const struct pk_table *rows, size_t limit) {
  size_t count = PK_MIN(pk_table_size(rows), limit);
  struct view view = {rows};
  struct pk_column columns[5];
  for (size_t column = 0; column < rows->column_count; column++) {
    bool has_value = false;
    for (size_t row = 0; row < count; row++)
      has_value |= !rows->cells.data[row * rows->column_count + column].is_missing;
    columns[view.count] = rows->columns[column];
    view.shown[view.count] = column;
    view.count += has_value;
  }
  for (size_t row = 0; row < count; row++) {
    PK_PUSH(summary->data.cells, pk_name_cell(pk_str_of(section)));
    PK_APPEND(summary->data.cells, &rows->cells.data[row * rows->column_count], rows->column_count);
  }
  if (!count || !pk_is_for_people(summary->options->format))
    return NULL;
  pk_put_char(&summary->output->pending, '\n');
  return pk_table_write(&(struct pk_table){columns, view.count, count, fill_shown, &view},
                        summary->options->format, summary->output);
}

static const struct pk_cell nothing = {.is_missing = true};

static void add_overview(struct summary *summary) {
  uint64_t processes = summary->trace->topology.processes.size;
  PK_ADD_ROW(&summary->data, pk_name_cell(PK_STR("elapsed")), nothing, pk_number_cell(processes),
             pk_number_cell(summary->elapsed), nothing, nothing);
  for (size_t kind = 0; kind < PK_ROC_KINDS; kind++)
    if (summary->counts[kind])
      PK_ADD_ROW(&summary->data, pk_name_cell(PK_STR("records")),
                 pk_name_cell(pk_str_of(pk_roc_kinds[kind].name)),
                 pk_number_cell(summary->counts[kind]), nothing, nothing, nothing);
  if (!pk_is_for_people(summary->options->format))
    return;
  struct pk_buffer *out = &summary->output->pending;
  pk_put(out, "Elapsed ");
  pk_put_duration(out, summary->elapsed);
  pk_put_format(out, " in %" PRIu64 " process%s\nRecords:", processes, processes == 1 ? "" : "es");
  const char *separator = " ";
  for (size_t kind = 0; kind < PK_ROC_KINDS; kind++)
    if (summary->counts[kind]) {
      pk_put_format(out, "%s%" PRIu64 " %s", separator, summary->counts[kind],
                    pk_roc_kinds[kind].name);
      separator = ", ";
    }
  pk_put(out, *separator == ' ' ? " none\n" : "\n");
}

static struct pk_error *add_devices(struct summary *summary) {
  enum { DEVICES_ON_SCREEN = 16 };
  const struct pk_roc_trace *trace = summary->trace;
  struct pk_column columns[5];
  PK_AUTO(pk_table) rows = start_section(
      columns, (const char *const[]){"Device", "Kernels", "Busy", "Of elapsed", "Model"});
  const struct pk_roc_activity *activity =
      summary->filtered.devices.size ? &summary->filtered : &summary->activity;
  PK_AUTO_FREE uint32_t *order = pk_roc_devices_in_order(trace);
  for (size_t i = 0; i < trace->topology.devices.size; i++) {
    const struct pk_roc_device_activity *device = &activity->devices.data[order[i]];
    uint64_t busy = device->covers[PK_WORK_KERNEL].total;
    if (device->kernels)
      PK_ADD_ROW(&rows, pk_name_cell(pk_roc_device_label(trace, order[i])),
                 pk_number_cell(device->kernels), pk_number_cell(busy),
                 pk_percent_cell(busy, summary->elapsed),
                 pk_roc_text_cell(trace, pk_roc_device(trace, order[i])->model));
  }
  bool is_cut =
      pk_is_for_people(summary->options->format) && pk_table_size(&rows) > DEVICES_ON_SCREEN;
  PK_TRY(end_section(summary, "device", &rows, is_cut ? DEVICES_ON_SCREEN : SIZE_MAX));
  if (is_cut) {
    pk_roc_start_footnote(summary->options, summary->output);
    pk_put_format(&summary->output->pending, "(`busy` lists all %zu)\n", pk_table_size(&rows));
  }
  return NULL;
}

static struct pk_error *add_top(struct summary *summary, const char *section, const char *heading,
                                unsigned kinds) {
  struct pk_column columns[5];
  PK_AUTO(pk_table) rows =
      start_section(columns, (const char *const[]){heading, "Calls", "Total", "Share", ""});
  pk_u128 total = 0;
  for (size_t kind = 0; kind < PK_ROC_DOMAINS; kind++)
    total += kinds & PK_ROC_ONLY(kind) ? summary->totals.groups[kind].total : 0;
  for (size_t kind = 0; kind < PK_ROC_DOMAINS; kind++) {
    const struct pk_stats *stats = &summary->totals.groups[kind];
    size_t count =
        kinds & PK_ROC_ONLY(kind) ? PK_MIN(stats->ranking.size, summary->options->top) : 0;
    for (size_t place = 0; place < count; place++) {
      uint32_t name = stats->ranking.data[place];
      PK_ADD_ROW(&rows, pk_roc_text_cell(summary->trace, name),
                 pk_number_cell(stats->by_name.data[name].calls),
                 pk_number_cell(stats->by_name.data[name].total),
                 pk_percent_cell(stats->by_name.data[name].total, total), nothing);
    }
  }
  pk_table_sort(&rows, 2);
  return end_section(summary, section, &rows, summary->options->top);
}

static struct pk_error *add_gaps(struct summary *summary) {
  struct pk_column columns[5];
  PK_AUTO(pk_table) rows =
      start_section(columns, (const char *const[]){"Longest gaps, before", "", "Idle", "Of elapsed",
                                                   "Host was in"});
  PK_FOR_EACH (gap, summary->activity.gaps)
    PK_ADD_ROW(&rows, pk_roc_text_cell(summary->trace, gap->kernel_after), nothing,
               pk_number_cell(gap->end - gap->start),
               pk_percent_cell(gap->end - gap->start, summary->elapsed),
               pk_roc_text_cell(summary->trace, gap->call));
  return end_section(summary, "gap", &rows, summary->options->top);
}

struct pk_error *pk_roc_report_summary(struct pk_roc_trace *trace,
                                       const struct pk_roc_report_options *options,
                                       struct pk_output *output) {
  PK_AUTO(summary) summary = {trace, options, output, .data = PK_TABLE(data_columns)};
  pk_roc_totals_start(&summary.totals, trace, false);
  PK_TRY(pk_roc_scan(
      trace, &(struct pk_roc_query){PK_ROC_ALL_KINDS, PK_ROC_PLACES, 0, add_event, &summary}));
  pk_roc_totals_rank(&summary.totals);
  PK_TRY(pk_roc_activity_read(trace, options->top, &summary.activity));
  PK_TRY(pk_roc_explain_gaps(trace, &summary.activity));
  if (trace->selection.filters & (PK_ROC_BY_NAME | PK_ROC_BY_RANGE))
    PK_TRY(pk_roc_activity_read(trace, 0, &summary.filtered));

  add_overview(&summary);
  PK_TRY(add_devices(&summary));
  PK_TRY(add_top(&summary, "kernel", "Top kernels", PK_ROC_ONLY(PK_ROC_KERNEL)));
  PK_TRY(add_top(&summary, "api", "Top API calls", PK_ROC_API_CALLS));
  PK_TRY(add_top(&summary, "copy", "Copies", PK_ROC_ONLY(PK_ROC_COPY)));
  PK_TRY(add_gaps(&summary));
  return pk_is_for_people(options->format) ? NULL
                                           : pk_table_write(&summary.data, options->format, output);
}

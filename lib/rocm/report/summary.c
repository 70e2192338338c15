// A finding and the first rows of the other reports, on one screen. The input is read once, and the
// scans that follow are served by the trace's cache.
#include "findings.h"
#include "short_names.h"
#include "totals.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/escape.h"

#include <inttypes.h>

// With names and details of these widths, the figures fit the screen too.
enum { SCREEN_WIDTH = 100, NAME_WIDTH = 64, NAME_WIDTH_WITH_DETAIL = 48, DETAIL_WIDTH = 26 };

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
  struct pk_roc_idle idle;
  struct pk_roc_steps steps;
  struct pk_roc_arrivals arrivals;
  struct pk_roc_listing categories;
  struct pk_buffer findings;
  struct pk_table data;
};

static void summary_cleanup(struct summary *summary) {
  pk_roc_totals_cleanup(&summary->totals);
  pk_roc_activity_cleanup(&summary->activity);
  pk_roc_activity_cleanup(&summary->filtered);
  free(summary->spans.data);
  pk_roc_idle_cleanup(&summary->idle);
  pk_roc_steps_cleanup(&summary->steps);
  pk_roc_arrivals_cleanup(&summary->arrivals);
  pk_roc_listing_cleanup(&summary->categories);
  pk_buffer_cleanup(&summary->findings);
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
  if (event->kind == PK_ROC_KERNEL &&
      pk_roc_is_collective(&summary->trace->categories, event->name))
    pk_roc_arrivals_add(&summary->arrivals, event);
  return event->kind == PK_ROC_MARKER ? NULL : pk_roc_totals_add(&summary->totals, event);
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

static void shorten_column(struct pk_strpool *pool, struct pk_table *rows, size_t count,
                           size_t column, size_t width) {
  PK_AUTO(pk_idmap) names = {0};
  PK_AUTO_FREE uint32_t *ids = PK_NEW(uint32_t, count);
  struct pk_cell *cells = rows->cells.data + column;
  const size_t stride = rows->column_count;
  for (size_t row = 0; row < count; row++)
    if (!cells[row * stride].is_missing)
      ids[row] = pk_idmap_intern(&names, pk_strpool_intern(pool, cells[row * stride].name));
  PK_AUTO_FREE uint32_t *short_names = pk_roc_shorten_names(pool, &names, width);
  for (size_t row = 0; row < count; row++)
    if (!cells[row * stride].is_missing)
      cells[row * stride].name = pk_strpool_get(pool, short_names[ids[row]]);
}

// People see only the columns that have a heading and some value.
static struct pk_error *end_section(struct summary *summary, const char *section,
                                    struct pk_table *rows, size_t limit) {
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
  if (summary->options->format == PK_REPORT_TABLE) {
    bool has_detail = view.shown[view.count - 1] == 4;
    size_t width = has_detail ? NAME_WIDTH_WITH_DETAIL : NAME_WIDTH;
    // A device has a count beside its detail, which a gap has not.
    width -= has_detail && view.count == 5 ? 12 : 0;
    shorten_column(summary->trace->names, rows, count, 0, width);
    shorten_column(summary->trace->names, rows, count, 4, DETAIL_WIDTH);
  }
  pk_put_char(&summary->output->pending, '\n');
  return pk_table_write(&(struct pk_table){columns, view.count, count, fill_shown, &view},
                        summary->options->format, summary->output);
}

static const struct pk_cell nothing = {.is_missing = true};

// For people, a paragraph whose lines are broken between words.
static void put_paragraph(struct summary *summary, struct pk_str text) {
  if (!pk_is_for_people(summary->options->format))
    return;
  struct pk_buffer *out = &summary->output->pending;
  PK_AUTO(pk_buffer) lines = {0};
  for (size_t room = SCREEN_WIDTH; summary->options->format == PK_REPORT_TABLE && text.size > room;
       room = SCREEN_WIDTH - 2) {
    const char *blank = memrchr(text.data, ' ', room + 1);
    struct pk_str line = blank ? pk_str_between(text.data, blank) : pk_utf8_prefix(text, room);
    pk_put_str(&lines, line);
    pk_put(&lines, "\n  ");
    text = pk_str_skip(text, line.size + (blank != NULL));
  }
  pk_put_str(&lines, text);
  pk_put_char(&lines, '\n');
  pk_put_caption(out, summary->options->format, pk_buffer_str(&lines));
}

static void add_findings(struct summary *summary) {
  for (struct pk_str rest = pk_buffer_str(&summary->findings); rest.size;) {
    struct pk_str finding = pk_str_take_until(&rest, '\n');
    PK_ADD_ROW(&summary->data, pk_name_cell(PK_STR("finding")), pk_name_cell(finding), nothing,
               nothing, nothing, nothing);
    put_paragraph(summary, finding);
  }
  if (summary->findings.size && summary->options->format == PK_REPORT_TABLE)
    pk_put_char(&summary->output->pending, '\n');
}

// Counter passes are one run.
static uint64_t count_processes(const struct pk_roc_trace *trace) {
  uint64_t count = 0;
  PK_FOR_EACH (process, trace->topology.processes)
    count += !trace->recordings.all.data[process->scope]->is_later_pass;
  return count;
}

static void add_overview(struct summary *summary) {
  uint64_t processes = count_processes(summary->trace);
  PK_ADD_ROW(&summary->data, pk_name_cell(PK_STR("elapsed")), nothing, pk_number_cell(processes),
             pk_number_cell(summary->elapsed), nothing, nothing);
  PK_AUTO(pk_buffer) text = {0};
  pk_put(&text, "Elapsed ");
  pk_put_duration(&text, summary->elapsed);
  pk_put_format(&text, " in %" PRIu64 " process%s", processes, processes == 1 ? "" : "es");
  put_paragraph(summary, pk_buffer_str(&text));
  text.size = 0;
  for (size_t kind = 0; kind < PK_ROC_KINDS; kind++) {
    if (!summary->counts[kind])
      continue;
    PK_ADD_ROW(&summary->data, pk_name_cell(PK_STR("records")),
               pk_name_cell(pk_str_of(pk_roc_kinds[kind].name)),
               pk_number_cell(summary->counts[kind]), nothing, nothing, nothing);
    pk_put_format(&text, "%s %" PRIu64 " %s", text.size ? "," : "Records:", summary->counts[kind],
                  pk_roc_kinds[kind].name);
  }
  put_paragraph(summary, text.size ? pk_buffer_str(&text) : PK_STR("Records: none"));
}

static void add_steps(struct summary *summary) {
  struct pk_roc_step_medians medians = pk_roc_find_step_medians(&summary->steps);
  if (!medians.count)
    return;
  PK_ADD_ROW(&summary->data, pk_name_cell(PK_STR("steps")), pk_name_cell(PK_STR("median")),
             pk_number_cell(medians.count), pk_number_cell(medians.duration), nothing, nothing);
  PK_AUTO(pk_buffer) text = {0};
  pk_put_format(&text, "Steps: %" PRIu64 ", median ", medians.count);
  pk_put_duration(&text, medians.duration);
  pk_put(&text, ", busy for ");
  pk_put_duration(&text, medians.busy);
  pk_put_format(&text, ", %" PRIu64 " outlier%s", medians.outliers, pk_plural(medians.outliers));
  put_paragraph(summary, pk_buffer_str(&text));
}

static void add_idle(struct summary *summary, const struct pk_roc_idle_totals *totals) {
  if (!totals->idle)
    return;
  PK_AUTO(pk_buffer) text = {0};
  pk_put(&text, "Idle ");
  pk_put_duration(&text, (__int128)totals->idle);
  pk_put(&text, " of a span of ");
  pk_put_duration(&text, (__int128)totals->span);
  const char *separator = ": ";
  static const enum pk_roc_idle_cause order[] = {PK_IDLE_HOST, PK_IDLE_QUEUED, PK_IDLE_COPY,
                                                 PK_IDLE_UNKNOWN};
  for (size_t i = 0; i < PK_COUNT(order); i++) {
    pk_u128 time = totals->by_cause[order[i]];
    if (!time)
      continue;
    PK_ADD_ROW(&summary->data, pk_name_cell(PK_STR("idle")),
               pk_name_cell(pk_str_of(pk_roc_idle_causes[order[i]].key)), nothing,
               pk_number_cell(time), pk_percent_cell(time, totals->span), nothing);
    if (200 * time < totals->idle)
      continue;
    pk_put_format(&text, "%s%s ", separator, pk_roc_idle_causes[order[i]].label);
    pk_roc_put_share(&text, time, totals->idle);
    separator = ", ";
  }
  put_paragraph(summary, pk_buffer_str(&text));
}

static void add_categories(struct summary *summary) {
  const struct pk_table *rows = &summary->categories.rows;
  PK_AUTO(pk_buffer) text = {0};
  for (size_t row = 0; row < pk_table_size(rows); row++) {
    const struct pk_cell *cells = &rows->cells.data[row * rows->column_count];
    PK_ADD_ROW(&summary->data, pk_name_cell(PK_STR("category")), cells[PK_CATEGORY_NAME],
               cells[PK_CATEGORY_KERNELS], cells[PK_CATEGORY_TOTAL], cells[PK_CATEGORY_SHARE],
               nothing);
    if (row >= summary->options->top)
      continue;
    pk_put(&text, row ? ", " : "Kernel time: ");
    pk_put_printable(&text, cells[PK_CATEGORY_NAME].name, "");
    pk_put_char(&text, ' ');
    pk_roc_put_share(&text, (pk_u128)cells[PK_CATEGORY_TOTAL].integer,
                     summary->totals.groups[PK_ROC_KERNEL].total);
  }
  if (text.size)
    put_paragraph(summary, pk_buffer_str(&text));
}

static struct pk_error *add_devices(struct summary *summary) {
  enum { DEVICES_ON_SCREEN = 8 };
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
               pk_is_for_people(summary->options->format)
                   ? pk_roc_gap_cause_cell(summary->trace, gap)
                   : pk_roc_text_cell(summary->trace, gap->call));
  return end_section(summary, "gap", &rows, summary->options->top);
}

static bool keeps_some_kernels(const struct summary *summary) {
  return summary->trace->selection.filters & (PK_ROC_BY_NAME | PK_ROC_BY_RANGE);
}

static struct pk_error *read_trace(struct summary *summary) {
  struct pk_roc_trace *trace = summary->trace;
  pk_roc_totals_start(&summary->totals, trace, false);
  // Only the process groups of several ranks need more than the links.
  enum pk_roc_detail detail = trace->recordings.all.size > 1 ? PK_ROC_EVERYTHING : PK_ROC_LINKS;
  PK_TRY(pk_roc_scan_into_cache(
      trace, &(struct pk_roc_query){PK_ROC_ALL_KINDS, detail, 0, add_event, summary}));
  pk_roc_totals_rank(&summary->totals);
  pk_roc_list_categories(trace, &summary->totals.groups[PK_ROC_KERNEL], &summary->categories);
  pk_roc_arrivals_match(&summary->arrivals, trace);
  PK_TRY(pk_roc_steps_read(trace, &summary->steps));
  summary->activity.gap_limit = summary->options->top;
  if (trace->kinds_found & PK_ROC_ONLY(PK_ROC_KERNEL)) {
    summary->activity.idle = &summary->idle;
    summary->activity.steps = &summary->steps;
  }
  PK_TRY(pk_roc_activity_read(trace, &summary->activity));
  PK_TRY(pk_roc_explain_gaps(trace, PK_ROC_API_CALLS, &summary->activity));
  return keeps_some_kernels(summary) ? pk_roc_activity_read(trace, &summary->filtered) : NULL;
}

struct pk_error *pk_roc_report_summary(struct pk_roc_trace *trace,
                                       const struct pk_roc_report_options *options,
                                       struct pk_output *output) {
  PK_AUTO(summary) summary = {trace, options, output, .data = PK_TABLE(data_columns)};
  PK_TRY(read_trace(&summary));
  bool knows_idle = summary.activity.idle && !keeps_some_kernels(&summary);
  struct pk_roc_idle_totals idle =
      knows_idle ? pk_roc_add_up_idle(&summary.activity) : (struct pk_roc_idle_totals){0};
  pk_roc_put_findings(&summary.findings, trace, knows_idle ? &idle : NULL, &summary.categories.rows,
                      &summary.arrivals);

  add_findings(&summary);
  add_overview(&summary);
  add_steps(&summary);
  add_idle(&summary, &idle);
  add_categories(&summary);
  PK_TRY(add_devices(&summary));
  PK_TRY(add_top(&summary, "kernel", "Top kernels", PK_ROC_ONLY(PK_ROC_KERNEL)));
  PK_TRY(add_top(&summary, "api", "Top API calls", PK_ROC_API_CALLS));
  PK_TRY(add_top(&summary, "copy", "Copies", PK_ROC_ONLY(PK_ROC_COPY)));
  PK_TRY(add_gaps(&summary));
  return pk_is_for_people(options->format) ? NULL
                                           : pk_table_write(&summary.data, options->format, output);
}

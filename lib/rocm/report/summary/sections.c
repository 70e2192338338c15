// The summary's tables: devices, and the top kernels, calls, copies and gaps.
#include "../short_names.h"
#include "summary.h"

// With names and details of these widths, a row and its figures fit 100 columns.
enum { NAME_WIDTH = 64, GAP_NAME_WIDTH = 48, DEVICE_NAME_WIDTH = 36, DETAIL_WIDTH = 26 };

// A section's rows have all the columns of the data but the first.
enum { NAME, COUNT, TOTAL, SHARE, DETAIL, COLUMNS };

static struct pk_table start_section(const struct pk_roc_summary *summary,
                                     struct pk_column columns[COLUMNS],
                                     const char *const headings[COLUMNS]) {
  for (size_t i = 0; i < COLUMNS; i++)
    columns[i] = (struct pk_column){NULL, headings[i], summary->data.columns[i + 1].type};
  return (struct pk_table){columns, COLUMNS};
}

struct view {
  const struct pk_table *rows;
  size_t shown[COLUMNS], count;
};

static void fill_shown(const void *context, size_t row, struct pk_cell *cells) {
  const struct view *view = context;
  for (size_t i = 0; i < view->count; i++)
    cells[i] = view->rows->cells.data[row * view->rows->column_count + view->shown[i]];
}

// People see only the columns that have a heading and some value.
static struct pk_error *end_section(struct pk_roc_summary *summary, const char *section,
                                    struct pk_table *rows, size_t limit) {
  size_t count = PK_MIN(pk_table_size(rows), limit);
  struct view view = {rows};
  struct pk_column columns[COLUMNS];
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
    size_t width = NAME_WIDTH;
    if (view.shown[view.count - 1] == DETAIL)
      width = view.shown[1] == COUNT ? DEVICE_NAME_WIDTH : GAP_NAME_WIDTH;
    pk_roc_shorten_column(summary->trace->names, rows, count, NAME, width);
    pk_roc_shorten_column(summary->trace->names, rows, count, DETAIL, DETAIL_WIDTH);
  }
  pk_put_char(&summary->output->pending, '\n');
  return pk_table_write(&(struct pk_table){columns, view.count, count, fill_shown, &view},
                        summary->options->format, summary->output);
}

static struct pk_error *add_devices(struct pk_roc_summary *summary) {
  enum { DEVICES_ON_SCREEN = 8 };
  const struct pk_roc_trace *trace = summary->trace;
  struct pk_column columns[COLUMNS];
  PK_AUTO(pk_table) rows = start_section(
      summary, columns, (const char *const[]){"Device", "Kernels", "Busy", "Of elapsed", "Model"});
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

static struct pk_error *add_top(struct pk_roc_summary *summary, const char *section,
                                const char *heading, unsigned kinds, size_t limit) {
  struct pk_column columns[COLUMNS];
  PK_AUTO(pk_table) rows = start_section(
      summary, columns, (const char *const[]){heading, "Calls", "Total", "Share", ""});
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
                 pk_percent_cell(stats->by_name.data[name].total, total), pk_roc_no_cell);
    }
  }
  pk_table_sort(&rows, TOTAL);
  return end_section(summary, section, &rows, limit);
}

static struct pk_error *add_gaps(struct pk_roc_summary *summary, size_t limit) {
  struct pk_column columns[COLUMNS];
  PK_AUTO(pk_table) rows = start_section(
      summary, columns,
      (const char *const[]){"Longest gaps, before", "", "Idle", "Of elapsed", "Host was in"});
  PK_FOR_EACH (gap, summary->activity.gaps)
    PK_ADD_ROW(&rows, pk_roc_text_cell(summary->trace, gap->kernel_after), pk_roc_no_cell,
               pk_number_cell(gap->end - gap->start),
               pk_percent_cell(gap->end - gap->start, summary->elapsed),
               pk_is_for_people(summary->options->format)
                   ? pk_roc_gap_cause_cell(summary->trace, gap)
                   : pk_roc_text_cell(summary->trace, gap->call));
  return end_section(summary, "gap", &rows, limit);
}

struct pk_error *pk_roc_add_sections(struct pk_roc_summary *summary) {
  // The lesser sections make room on the screen, unless --top says otherwise.
  enum { LESSER_ROWS = 3 };
  const struct pk_roc_report_options *options = summary->options;
  size_t top = options->top;
  size_t fewer = options->format == PK_REPORT_TABLE && !options->is_top_given ? LESSER_ROWS : top;
  PK_TRY(add_devices(summary));
  PK_TRY(add_top(summary, "kernel", "Top kernels", PK_ROC_ONLY(PK_ROC_KERNEL), top));
  PK_TRY(add_top(summary, "api", "Top API calls", PK_ROC_API_CALLS, fewer));
  PK_TRY(add_top(summary, "copy", "Copies", PK_ROC_ONLY(PK_ROC_COPY), fewer));
  return add_gaps(summary, fewer);
}

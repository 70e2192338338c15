// The summary's tables: devices, and the top kernels, calls, copies and gaps.
#include "short_names.h"
#include "summary.h"

// With names and details of these widths, a row and its figures fit 100 columns.
enum { NAME_WIDTH = 64, NAME_WIDTH_WITH_DETAIL = 48, DETAIL_WIDTH = 26 };

static const struct pk_cell nothing = {.is_missing = true};

// A section's rows have all the columns of the data but the first.
static struct pk_table start_section(const struct pk_roc_summary *summary,
                                     struct pk_column columns[5], const char *const headings[5]) {
  for (size_t i = 0; i < 5; i++)
    columns[i] = (struct pk_column){NULL, headings[i], summary->data.columns[i + 1].type};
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
static struct pk_error *end_section(struct pk_roc_summary *summary, const char *section,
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

static struct pk_error *add_devices(struct pk_roc_summary *summary) {
  enum { DEVICES_ON_SCREEN = 8 };
  const struct pk_roc_trace *trace = summary->trace;
  struct pk_column columns[5];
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
                                const char *heading, unsigned kinds) {
  struct pk_column columns[5];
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
                 pk_percent_cell(stats->by_name.data[name].total, total), nothing);
    }
  }
  pk_table_sort(&rows, 2);
  return end_section(summary, section, &rows, summary->options->top);
}

static struct pk_error *add_gaps(struct pk_roc_summary *summary) {
  struct pk_column columns[5];
  PK_AUTO(pk_table) rows = start_section(
      summary, columns,
      (const char *const[]){"Longest gaps, before", "", "Idle", "Of elapsed", "Host was in"});
  PK_FOR_EACH (gap, summary->activity.gaps)
    PK_ADD_ROW(&rows, pk_roc_text_cell(summary->trace, gap->kernel_after), nothing,
               pk_number_cell(gap->end - gap->start),
               pk_percent_cell(gap->end - gap->start, summary->elapsed),
               pk_is_for_people(summary->options->format)
                   ? pk_roc_gap_cause_cell(summary->trace, gap)
                   : pk_roc_text_cell(summary->trace, gap->call));
  return end_section(summary, "gap", &rows, summary->options->top);
}

struct pk_error *pk_roc_add_sections(struct pk_roc_summary *summary) {
  PK_TRY(add_devices(summary));
  PK_TRY(add_top(summary, "kernel", "Top kernels", PK_ROC_ONLY(PK_ROC_KERNEL)));
  PK_TRY(add_top(summary, "api", "Top API calls", PK_ROC_API_CALLS));
  PK_TRY(add_top(summary, "copy", "Copies", PK_ROC_ONLY(PK_ROC_COPY)));
  return add_gaps(summary);
}

// The fields of rows as the columns of a table.
#include "rows.h"

#include "profkit/analysis/captions.h"

enum { INDENT_LIMIT = 40, TAB_WIDTH = 8, PREFETCH_DISTANCE = 4 };

// Costs get their type from the profile.
static const struct pk_column field_columns[PK_FIELDS] = {
    [PK_FIELD_NAME] = {"name", "Name", PK_COLUMN_NAME},
    [PK_FIELD_INDENTED_NAME] = {NULL, "Name", PK_COLUMN_NAME},
    [PK_FIELD_CALLER] = {"caller", "Caller", PK_COLUMN_NAME},
    [PK_FIELD_SELF] = {"self", "Self", PK_COLUMN_COUNT},
    [PK_FIELD_SHARE] = {"share", "Share", PK_COLUMN_PERCENT},
    [PK_FIELD_TOTAL] = {"total", "Total", PK_COLUMN_COUNT},
    [PK_FIELD_TOTAL_SHARE] = {"total_share", "Share", PK_COLUMN_PERCENT},
    [PK_FIELD_CALLS] = {"calls", "Calls", PK_COLUMN_COUNT},
    [PK_FIELD_UNIT] = {"unit", NULL, PK_COLUMN_NAME},
    [PK_FIELD_DEPTH] = {"depth", NULL, PK_COLUMN_COUNT},
    [PK_FIELD_FILE] = {"file", "File", PK_COLUMN_NAME},
    [PK_FIELD_MODULE] = {"module", NULL, PK_COLUMN_NAME},
    [PK_FIELD_ESTIMATED] = {"estimated", NULL, PK_COLUMN_BOOL},
    [PK_FIELD_LINE] = {"line", "Line", PK_COLUMN_COUNT},
    [PK_FIELD_TEXT] = {"text", "Source", PK_COLUMN_NAME, .is_prose = true},
    [PK_FIELD_THREAD] = {"thread", "Thread", PK_COLUMN_COUNT},
    [PK_FIELD_THREAD_NAME] = {"name", "Name", PK_COLUMN_NAME},
    [PK_FIELD_PROCESS] = {"process", "Process", PK_COLUMN_COUNT},
    [PK_FIELD_PROCESS_NAME] = {"process_name", "Process name", PK_COLUMN_NAME},
    [PK_FIELD_DURATION] = {"duration", "Duration", PK_COLUMN_NANOSECONDS},
    [PK_FIELD_START] = {"start", "Start", PK_COLUMN_TIME_POINT},
    [PK_FIELD_END] = {NULL, "End", PK_COLUMN_TIME_POINT},
};

struct layout {
  const struct pk_costs *costs;
  const struct pk_rows *rows;
  bool is_for_people;
  enum pk_field fields[PK_FIELDS];
  size_t field_count;
  const struct pk_str *labels; // by row, if it has a function
  struct pk_buffer *text;      // of the one cell in a row that has to be put together
};

static struct pk_cell mark(const struct pk_row *row, enum pk_figure figure, struct pk_cell cell) {
  cell.is_missing = row->unknown & figure;
  cell.is_estimate = row->estimated & figure;
  return cell;
}

static struct pk_cell function_cell(const struct pk_costs *costs, uint32_t function) {
  return function == PK_NO_ID ? (struct pk_cell){.is_missing = true}
                              : pk_name_cell(pk_costs_label(costs, function));
}

static struct pk_cell indented_name_cell(const struct layout *layout, const struct pk_row *row) {
  struct pk_buffer *text = layout->text;
  text->size = 0;
  pk_put_repeated(text, ' ', PK_MIN(row->depth, INDENT_LIMIT));
  if (row->depth > INDENT_LIMIT)
    pk_put_format(text, "[%u] ", row->depth);
  pk_put_str(text, pk_costs_label(layout->costs, row->function));
  return pk_name_cell(pk_buffer_str(text));
}

static struct pk_cell source_cell(const struct layout *layout, const struct pk_row *row) {
  if (!row->text.data || !layout->is_for_people)
    return pk_cell_if(row->text.data, pk_name_cell(row->text));
  struct pk_buffer *text = layout->text;
  text->size = 0;
  for (struct pk_str rest = row->text; rest.size;) {
    pk_put_str(text, pk_str_take_until(&rest, '\t'));
    if (rest.size)
      pk_put_repeated(text, ' ', TAB_WIDTH - text->size % TAB_WIDTH);
  }
  return pk_name_cell(pk_buffer_str(text));
}

// Inlined, so that a cell is put together in its place and not copied there.
static inline __attribute__((always_inline)) struct pk_cell
make_cell(const struct layout *layout, const struct pk_row *row, enum pk_field field) {
  const struct pk_costs *costs = layout->costs;
  const struct pk_profile *profile = costs->profile;
  const struct pk_functions *functions = profile->functions;
  switch (field) {
  case PK_FIELD_NAME:
    return pk_cell_if(row->function != PK_NO_ID,
                      pk_name_cell(layout->labels[row - layout->rows->data]));
  case PK_FIELD_INDENTED_NAME:
    return indented_name_cell(layout, row);
  case PK_FIELD_CALLER:
    return function_cell(costs, row->caller);
  case PK_FIELD_SELF:
    return mark(row, PK_SELF_FIGURE, pk_number_cell(row->cost.self));
  case PK_FIELD_SHARE:
    return mark(row, PK_SELF_FIGURE, pk_percent_cell(row->cost.self, costs->total));
  case PK_FIELD_TOTAL:
  case PK_FIELD_DURATION:
    return mark(row, PK_TOTAL_FIGURE, pk_number_cell(row->cost.total));
  case PK_FIELD_TOTAL_SHARE:
    return mark(row, PK_TOTAL_FIGURE, pk_percent_cell(row->cost.total, costs->total));
  case PK_FIELD_CALLS:
    return mark(row, PK_CALLS_FIGURE, pk_number_cell(row->cost.calls));
  case PK_FIELD_UNIT:
    return pk_name_cell(pk_str_of(pk_costs_unit(costs)));
  case PK_FIELD_DEPTH:
    return pk_number_cell(row->depth);
  case PK_FIELD_FILE:
    return pk_text_cell(functions, row->file);
  case PK_FIELD_MODULE:
    return pk_text_cell(functions, functions->data[row->function].module);
  case PK_FIELD_ESTIMATED:
    return pk_number_cell((row->estimated & ~row->unknown) != 0);
  case PK_FIELD_LINE:
    return pk_cell_if(row->line, pk_number_cell(row->line));
  case PK_FIELD_TEXT:
    return source_cell(layout, row);
  case PK_FIELD_THREAD:
    return pk_cell_if(row->has_thread, pk_number_cell(row->thread));
  case PK_FIELD_THREAD_NAME:
    return pk_text_cell(functions, pk_profile_labels(profile, row->root_set).thread_name);
  case PK_FIELD_PROCESS: {
    uint64_t process = pk_profile_labels(profile, row->root_set).process;
    return pk_cell_if(process, pk_number_cell(process));
  }
  case PK_FIELD_PROCESS_NAME:
    return pk_text_cell(functions, pk_profile_labels(profile, row->root_set).process_name);
  case PK_FIELD_START:
    return pk_number_cell(row->start);
  case PK_FIELD_END:
    // A period that is to hold a call cannot be empty.
    return pk_number_cell((pk_u128)row->start + PK_MAX(row->cost.total, 1));
  default:
    return (struct pk_cell){.is_missing = true};
  }
}

static void fill_row(const void *context, size_t row, struct pk_cell *cells) {
  const struct layout *layout = context;
  struct pk_str later = layout->labels[PK_MIN(row + PREFETCH_DISTANCE, layout->rows->size - 1)];
  for (size_t at = 0; at < later.size; at += 64)
    pk_prefetch(later.data + at);
  for (size_t i = 0; i < layout->field_count; i++)
    cells[i] = make_cell(layout, &layout->rows->data[row], layout->fields[i]);
}

static bool is_shown(const struct layout *layout, enum pk_field field) {
  bool is_optional = field == PK_FIELD_CALLS || field == PK_FIELD_THREAD ||
                     field == PK_FIELD_THREAD_NAME || field == PK_FIELD_PROCESS ||
                     field == PK_FIELD_PROCESS_NAME || field == PK_FIELD_TEXT;
  if (!layout->is_for_people || !is_optional)
    return true;
  PK_FOR_EACH (row, *layout->rows)
    if (!make_cell(layout, row, field).is_missing)
      return true;
  return false;
}

// Three dependent loads lead to a label. In a loop of their own, the cache misses overlap.
static struct pk_str *find_labels(const struct pk_costs *costs, const struct pk_rows *rows) {
  struct pk_str *labels = pk_alloc_table(rows->size, sizeof *labels);
  for (size_t i = 0; i < rows->size; i++)
    if (rows->data[i].function != PK_NO_ID)
      labels[i] = pk_costs_label(costs, rows->data[i].function);
  return labels;
}

struct pk_error *pk_write_rows(const struct pk_report *report, const struct pk_rows *rows,
                               const enum pk_field *fields, struct pk_output *output) {
  int format = report->options->format;
  PK_AUTO(pk_buffer) text = {0};
  PK_AUTO_FREE struct pk_str *labels = find_labels(report->costs, rows);
  bool needs_text = false;
  struct layout layout = {.costs = report->costs,
                          .labels = labels,
                          .rows = rows,
                          .is_for_people = pk_is_for_people(format),
                          .text = &text};
  struct pk_column columns[PK_FIELDS];
  for (; *fields; fields++) {
    if (!is_shown(&layout, *fields))
      continue;
    columns[layout.field_count] = field_columns[*fields];
    if (*fields == PK_FIELD_SELF || *fields == PK_FIELD_TOTAL)
      columns[layout.field_count].type = pk_cost_column_type(report->costs);
    layout.fields[layout.field_count++] = *fields;
    needs_text |= *fields == PK_FIELD_INDENTED_NAME || *fields == PK_FIELD_TEXT;
  }
  struct pk_table table = {.columns = columns,
                           .column_count = layout.field_count,
                           .row_count = rows->size,
                           .fill_row = fill_row,
                           .context = &layout,
                           .is_parallel = !needs_text,
                           .threads = report->import->common->threads};
  return pk_table_write(&table, format, output);
}

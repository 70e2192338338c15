#include "profkit/support/table.h"

#include "profkit/llvm/bridge.h"
#include "profkit/support/escape.h"

#include <sys/ioctl.h>

enum { COLUMN_GAP = 2, MIN_NAME_WIDTH = 16, WIDTH_WITHOUT_TERMINAL = 160 };

const char *const pk_report_format_names[] = {"table", "csv", "json", NULL};

static void put_duration(struct pk_buffer *out, pk_u128 nanoseconds) {
  static const char *const units[] = {" us", " ms", "  s"};
  if (nanoseconds < 1000) {
    pk_put_u128(out, nanoseconds);
    pk_put(out, " ns");
    return;
  }
  double value = (double)nanoseconds / 1000;
  size_t unit = 0;
  for (; value >= 999.995 && unit + 1 < PK_COUNT(units); unit++)
    value /= 1000;
  pk_put_fixed(out, value, 0, 2);
  pk_put(out, units[unit]);
}

static void set_cell_text(struct pk_buffer *text, enum pk_column_type type, union pk_cell cell) {
  text->size = 0;
  switch (type) {
  case PK_COLUMN_NAME:
    pk_put_printable(text, cell.name, "");
    break;
  case PK_COLUMN_COUNT:
    pk_put_u128(text, cell.integer);
    break;
  case PK_COLUMN_NANOSECONDS:
    put_duration(text, cell.integer);
    break;
  case PK_COLUMN_PERCENT:
    pk_put_fixed(text, cell.percent, 0, 2);
    pk_put_char(text, '%');
    break;
  }
}

static bool starts_character(char c) { return (c & 0xc0) != 0x80; }

static size_t text_width(struct pk_str text) {
  int width = pk_llvm_column_width(text.data, text.size);
  return width < 0 ? text.size : (size_t)width;
}

// The longest start or end of the text that is at most `width` columns wide.
static struct pk_str fitting_part(struct pk_str text, size_t width, bool from_end) {
  struct pk_str part = {text.data, 0};
  for (size_t size = 1; size <= text.size; size++) {
    size_t cut = from_end ? text.size - size : size;
    if (cut < text.size && !starts_character(text.data[cut]))
      continue;
    struct pk_str longer = {from_end ? text.data + cut : text.data, size};
    if (size > width && text_width(longer) > width)
      break;
    part = longer;
  }
  return part;
}

static void put_name(struct pk_buffer *out, struct pk_str name, size_t width) {
  size_t start = out->size;
  if (text_width(name) <= width) {
    pk_put_str(out, name);
  } else {
    size_t end_width = (width - 3) / 3;
    pk_put_str(out, fitting_part(name, width - 3 - end_width, false));
    pk_put(out, "...");
    pk_put_str(out, fitting_part(name, end_width, true));
  }
  size_t used = text_width(pk_str_skip(pk_buffer_str(out), start));
  pk_put_repeated(out, ' ', width - PK_MIN(used, width));
}

static void put_cell(struct pk_buffer *out, const struct pk_table *table, size_t column,
                     struct pk_str text, size_t width) {
  if (table->columns[column].type == PK_COLUMN_NAME) {
    put_name(out, text, width);
  } else {
    pk_put_repeated(out, ' ', width - text.size);
    pk_put_str(out, text);
  }
  bool is_last = column + 1 == table->column_count;
  pk_put_repeated(out, is_last ? '\n' : ' ', is_last ? 1 : COLUMN_GAP);
}

static size_t line_width(const struct pk_output *output) {
  const char *columns = getenv("COLUMNS");
  uint64_t width;
  if (columns && pk_parse_u64(pk_str_of(columns), &width) && width)
    return width;
  struct winsize terminal;
  if (ioctl(output->fd, TIOCGWINSZ, &terminal) == 0 && terminal.ws_col)
    return terminal.ws_col;
  return WIDTH_WITHOUT_TERMINAL;
}

static void measure_columns(const struct pk_table *table, size_t *widths) {
  PK_AUTO(pk_buffer) text = {0};
  union pk_cell cells[PK_MAX_COLUMNS];
  for (size_t column = 0; column < table->column_count; column++)
    widths[column] = strlen(table->columns[column].heading);
  for (size_t row = 0; row < table->row_count; row++) {
    table->fill_row(table->context, row, cells);
    for (size_t column = 0; column < table->column_count; column++) {
      set_cell_text(&text, table->columns[column].type, cells[column]);
      size_t width = text_width(pk_buffer_str(&text));
      widths[column] = PK_MAX(widths[column], width);
    }
  }
}

// Narrows the name, and if that is not enough leaves out the last columns. Returns how many stay.
static size_t fit_columns(const struct pk_table *table, size_t *widths, size_t available) {
  size_t used = 0, count = 0, *name_width = NULL;
  for (; count < table->column_count; count++) {
    bool is_name = table->columns[count].type == PK_COLUMN_NAME;
    size_t needed = (is_name ? PK_MIN(widths[count], MIN_NAME_WIDTH) : widths[count]) +
                    (count ? COLUMN_GAP : 0);
    if (used + needed > available && count > 2)
      break;
    used += needed;
    if (is_name)
      name_width = &widths[count];
  }
  if (name_width)
    *name_width = PK_MIN(*name_width, MIN_NAME_WIDTH + available - PK_MIN(used, available));
  return count;
}

static struct pk_error *write_text(const struct pk_table *table, struct pk_output *output) {
  size_t widths[PK_MAX_COLUMNS] = {0};
  measure_columns(table, widths);
  struct pk_table shown = *table;
  shown.column_count = fit_columns(table, widths, line_width(output));

  struct pk_buffer *out = &output->pending;
  for (size_t column = 0; column < shown.column_count; column++)
    put_cell(out, &shown, column, pk_str_of(shown.columns[column].heading), widths[column]);
  PK_AUTO(pk_buffer) text = {0};
  union pk_cell cells[PK_MAX_COLUMNS];
  for (size_t row = 0; row < table->row_count; row++) {
    table->fill_row(table->context, row, cells);
    for (size_t column = 0; column < shown.column_count; column++) {
      set_cell_text(&text, shown.columns[column].type, cells[column]);
      put_cell(out, &shown, column, pk_buffer_str(&text), widths[column]);
    }
    PK_TRY(pk_output_drain(output));
  }
  return NULL;
}

static void put_value(struct pk_buffer *out, enum pk_column_type type, union pk_cell cell,
                      bool is_json) {
  if (type == PK_COLUMN_NAME)
    (is_json ? pk_put_json_string : pk_put_csv_text)(out, cell.name);
  else if (type == PK_COLUMN_PERCENT)
    pk_put_format(out, "%.15g", cell.percent);
  else
    pk_put_u128(out, cell.integer);
}

static struct pk_error *write_json(const struct pk_table *table, struct pk_output *output) {
  struct pk_buffer *out = &output->pending;
  union pk_cell cells[PK_MAX_COLUMNS];
  pk_put_char(out, '[');
  for (size_t row = 0; row < table->row_count; row++) {
    table->fill_row(table->context, row, cells);
    pk_put(out, row ? ",\n  {" : "\n  {");
    for (size_t column = 0; column < table->column_count; column++) {
      pk_put(out, column ? ", \"" : "\"");
      pk_put(out, table->columns[column].key);
      pk_put(out, "\": ");
      put_value(out, table->columns[column].type, cells[column], true);
    }
    pk_put_char(out, '}');
    PK_TRY(pk_output_drain(output));
  }
  pk_put(out, table->row_count ? "\n]\n" : "]\n");
  return NULL;
}

static struct pk_error *write_csv(const struct pk_table *table, struct pk_output *output) {
  struct pk_buffer *out = &output->pending;
  union pk_cell cells[PK_MAX_COLUMNS];
  for (size_t column = 0; column < table->column_count; column++)
    pk_put_format(out, "%s%s", column ? "," : "", table->columns[column].key);
  pk_put_char(out, '\n');
  for (size_t row = 0; row < table->row_count; row++) {
    table->fill_row(table->context, row, cells);
    for (size_t column = 0; column < table->column_count; column++) {
      put_value(out, table->columns[column].type, cells[column], false);
      pk_put_char(out, column + 1 < table->column_count ? ',' : '\n');
    }
    PK_TRY(pk_output_drain(output));
  }
  return NULL;
}

struct pk_error *pk_table_write(const struct pk_table *table, int format,
                                struct pk_output *output) {
  return (format == PK_REPORT_TABLE ? write_text
          : format == PK_REPORT_CSV ? write_csv
                                    : write_json)(table, output);
}

#include "table_text.h"

#include "profkit/support/escape.h"

#include <math.h>

const char *const pk_report_format_names[] = {"table", "csv", "json", NULL};

static void put_value(struct pk_buffer *out, enum pk_column_type type, struct pk_cell cell,
                      bool is_json) {
  bool is_real = type == PK_COLUMN_PERCENT || type == PK_COLUMN_REAL;
  if (cell.is_missing || (is_real && !isfinite(cell.real)))
    pk_put(out, is_json ? "null" : "");
  else if (type == PK_COLUMN_NAME)
    (is_json ? pk_put_json_string : pk_put_csv_text)(out, cell.name);
  else if (is_real)
    pk_put_shortest(out, cell.real);
  else
    pk_put_i128(out, cell.integer);
}

static struct pk_error *write_json(const struct pk_table *table, struct pk_cell *cells,
                                   struct pk_output *output) {
  struct pk_buffer *out = &output->pending;
  pk_put_char(out, '[');
  for (size_t row = 0; row < table->row_count; row++) {
    pk_table_load_row(table, row, cells);
    pk_put(out, row ? ",\n  {" : "\n  {");
    for (size_t column = 0; column < table->column_count; column++) {
      pk_put(out, column ? ", " : "");
      pk_put_json_string(out, pk_str_of(table->columns[column].key));
      pk_put(out, ": ");
      put_value(out, table->columns[column].type, cells[column], true);
    }
    pk_put_char(out, '}');
    PK_TRY(pk_output_drain(output));
  }
  pk_put(out, table->row_count ? "\n]\n" : "]\n");
  return NULL;
}

// A key may come from the input, as a counter's name does.
static void put_csv_key(struct pk_buffer *out, const char *key) {
  static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  if (key[strspn(key, plain)])
    pk_put_csv_text(out, pk_str_of(key));
  else
    pk_put(out, key);
}

static struct pk_error *write_csv(const struct pk_table *table, struct pk_cell *cells,
                                  struct pk_output *output) {
  struct pk_buffer *out = &output->pending;
  for (size_t column = 0; column < table->column_count; column++) {
    put_csv_key(out, table->columns[column].key);
    pk_put_char(out, column + 1 < table->column_count ? ',' : '\n');
  }
  for (size_t row = 0; row < table->row_count; row++) {
    pk_table_load_row(table, row, cells);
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
  if (format == PK_REPORT_TABLE)
    return pk_table_write_text(table, output);
  PK_AUTO_FREE struct pk_cell *cells = PK_NEW(struct pk_cell, table->column_count);
  return (format == PK_REPORT_CSV ? write_csv : write_json)(table, cells, output);
}

#include "view.h"

#include "profkit/support/base/escape.h"

#include <math.h>

const char *const pk_report_format_names[] = {"table", "csv", "json", "markdown", NULL};

static void put_value(struct pk_buffer *out, enum pk_column_type type, struct pk_cell cell,
                      bool is_json) {
  bool is_real = type == PK_COLUMN_PERCENT || type == PK_COLUMN_REAL;
  if (cell.is_missing || (is_real && !isfinite(cell.real)))
    pk_put(out, is_json ? "null" : "");
  else if (pk_is_text_column(type))
    (is_json ? pk_put_json_string : pk_put_csv_text)(out, cell.name);
  else if (type == PK_COLUMN_BOOL)
    pk_put(out, cell.integer ? "true" : "false");
  else if (is_real)
    pk_put_shortest(out, cell.real);
  else
    pk_put_i128(out, cell.integer);
}

static struct pk_error *write_json(struct pk_table_view *view, struct pk_output *output) {
  struct pk_buffer *out = &output->pending;
  PK_AUTO(pk_buffer) keys = {0}; // each with what stands around it
  PK_AUTO_FREE size_t *starts = PK_NEW(size_t, view->columns.size + 1);
  for (size_t column = 0; column < view->columns.size; column++) {
    pk_put(&keys, column ? ", " : "");
    pk_put_json_string(&keys, pk_str_of(view->columns.data[column].key));
    pk_put(&keys, ": ");
    starts[column + 1] = keys.size;
  }
  pk_put_char(out, '[');
  for (size_t row = 0; row < view->row_count; row++) {
    pk_table_view_load(view, row);
    pk_put(out, row ? ",\n  {" : "\n  {");
    for (size_t column = 0; column < view->columns.size; column++) {
      pk_put_bytes(out, keys.data + starts[column], starts[column + 1] - starts[column]);
      put_value(out, view->columns.data[column].type, view->cells[column], true);
    }
    pk_put_char(out, '}');
    PK_TRY(pk_output_drain(output));
  }
  pk_put(out, view->row_count ? "\n]\n" : "]\n");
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

static struct pk_error *write_csv(struct pk_table_view *view, struct pk_output *output) {
  struct pk_buffer *out = &output->pending;
  for (size_t column = 0; column < view->columns.size; column++) {
    put_csv_key(out, view->columns.data[column].key);
    pk_put_char(out, column + 1 < view->columns.size ? ',' : '\n');
  }
  for (size_t row = 0; row < view->row_count; row++) {
    pk_table_view_load(view, row);
    for (size_t column = 0; column < view->columns.size; column++) {
      put_value(out, view->columns.data[column].type, view->cells[column], false);
      pk_put_char(out, column + 1 < view->columns.size ? ',' : '\n');
    }
    PK_TRY(pk_output_drain(output));
  }
  return NULL;
}

void pk_table_view_load(struct pk_table_view *view, size_t row) {
  const struct pk_table *table = view->table;
  size_t size = table->column_count * sizeof *view->cells;
  if (table->fill_row)
    table->fill_row(table->context, row, memset(view->cells, 0, size));
  else
    memcpy(view->cells, &table->cells.data[row * table->column_count], size);
  for (size_t column = 0; column < view->columns.size; column++)
    view->cells[column] = view->cells[view->sources.data[column]];
}

static void pk_table_view_cleanup(struct pk_table_view *view) {
  free(view->columns.data);
  free(view->sources.data);
  free(view->cells);
}

struct pk_error *pk_table_write_top(const struct pk_table *table, size_t limit, int format,
                                    struct pk_output *output) {
  static struct pk_error *(*const writers[])(struct pk_table_view *, struct pk_output *) = {
      [PK_REPORT_TABLE] = pk_table_write_text,
      [PK_REPORT_CSV] = write_csv,
      [PK_REPORT_JSON] = write_json,
      [PK_REPORT_MARKDOWN] = pk_table_write_markdown,
  };
  PK_AUTO(pk_table_view) view = {table, PK_MIN(pk_table_size(table), limit),
                                 .cells = PK_NEW(struct pk_cell, table->column_count)};
  for (size_t i = 0; i < table->column_count; i++) {
    if (pk_is_for_people(format) ? table->columns[i].heading : table->columns[i].key) {
      PK_PUSH(view.columns, table->columns[i]);
      PK_PUSH(view.sources, i);
    }
  }
  return writers[format](&view, output);
}

struct pk_error *pk_table_write(const struct pk_table *table, int format,
                                struct pk_output *output) {
  return pk_table_write_top(table, SIZE_MAX, format, output);
}

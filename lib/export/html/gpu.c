// What a GPU trace adds to the page: how busy each device was, and the tables of its reports.
#include "writer.h"

#include <math.h>

static void put_device(struct pk_html_writer *writer, const struct pk_profile *profile,
                       const struct pk_utilization *device) {
  pk_html_open(writer, NULL, '{');
  pk_html_put_text(writer, "name", pk_text(profile->functions, device->device));
  pk_html_put_number(writer, "from", device->from);
  pk_html_put_number(writer, "to", device->to);
  pk_html_put_number(writer, "binWidth", device->bin_width);
  pk_html_open(writer, "busy", '[');
  uint64_t length = device->to - device->from;
  for (uint64_t bin = 0; length && bin <= (length - 1) / device->bin_width; bin++)
    pk_html_put_number(writer, NULL, device->busy[bin]);
  pk_html_close(writer, ']');
  pk_html_close(writer, '}');
}

static void put_columns(struct pk_html_writer *writer, const struct pk_table *rows) {
  static const char *const types[] = {
      [PK_COLUMN_NAME] = "name",       [PK_COLUMN_WORDS] = "words",     [PK_COLUMN_COUNT] = "count",
      [PK_COLUMN_NANOSECONDS] = "ns",  [PK_COLUMN_TIME_POINT] = "time", [PK_COLUMN_BYTES] = "bytes",
      [PK_COLUMN_PERCENT] = "percent", [PK_COLUMN_REAL] = "real",       [PK_COLUMN_BOOL] = "bool"};
  pk_html_open(writer, "columns", '[');
  for (size_t i = 0; i < rows->column_count; i++) {
    if (!rows->columns[i].heading)
      continue;
    pk_html_open(writer, NULL, '{');
    if (rows->columns[i].key)
      pk_html_put_text(writer, "key", pk_str_of(rows->columns[i].key));
    pk_html_put_text(writer, "heading", pk_str_of(rows->columns[i].heading));
    pk_html_put_text(writer, "type", pk_str_of(types[rows->columns[i].type]));
    pk_html_close(writer, '}');
  }
  pk_html_close(writer, ']');
}

static void put_cell(struct pk_html_writer *writer, enum pk_column_type type,
                     const struct pk_cell *cell) {
  bool is_real = type == PK_COLUMN_PERCENT || type == PK_COLUMN_REAL;
  if (cell->is_missing || (is_real && !isfinite(cell->real))) {
    pk_put(writer->out, "null,");
  } else if (type == PK_COLUMN_NAME || type == PK_COLUMN_WORDS) {
    pk_html_put_text(writer, NULL, cell->name);
  } else {
    if (is_real)
      pk_put_shortest(writer->out, cell->real);
    else
      pk_put_i128(writer->out, cell->integer);
    pk_put_char(writer->out, ',');
  }
}

static struct pk_error *write_table(struct pk_html_writer *writer,
                                    const struct pk_attached_table *table) {
  const struct pk_table *rows = &table->rows;
  pk_html_open(writer, NULL, '{');
  pk_html_put_text(writer, "name", pk_str_of(table->name));
  pk_html_put_text(writer, "title", pk_str_of(table->title));
  pk_html_open(writer, "notes", '[');
  for (struct pk_str rest = table->note; rest.size;)
    pk_html_put_text(writer, NULL, pk_str_take_until(&rest, '\n'));
  pk_html_close(writer, ']');
  put_columns(writer, rows);
  pk_html_open(writer, "rows", '[');
  for (size_t row = 0; row < pk_table_size(rows); row++) {
    PK_TRY(pk_output_drain(writer->output));
    pk_html_open(writer, NULL, '[');
    for (size_t i = 0; i < rows->column_count; i++)
      if (rows->columns[i].heading)
        put_cell(writer, rows->columns[i].type, &rows->cells.data[row * rows->column_count + i]);
    pk_html_close(writer, ']');
  }
  pk_html_close(writer, ']');
  pk_html_close(writer, '}');
  return NULL;
}

struct pk_error *pk_html_write_gpu(struct pk_html_writer *writer,
                                   const struct pk_profile *profile) {
  pk_html_open(writer, "devices", '[');
  PK_FOR_EACH (device, profile->utilization)
    put_device(writer, profile, device);
  pk_html_close(writer, ']');
  pk_html_open(writer, "tables", '[');
  PK_FOR_EACH (table, profile->tables)
    PK_TRY(write_table(writer, table));
  pk_html_close(writer, ']');
  return NULL;
}

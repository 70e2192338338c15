// Tables in GitHub's Markdown. Text from the input is set as code, so that it stays text.
#include "view.h"

#include "profkit/support/base/escape.h"

static void put_code(struct pk_buffer *out, struct pk_str name) {
  enum { NAME_LIMIT = 120 };
  PK_AUTO(pk_buffer) text = {0};
  pk_put_printable(&text, pk_utf8_prefix(name, NAME_LIMIT), "");
  pk_put(&text, name.size > NAME_LIMIT ? "..." : "");
  size_t fence = 1;
  for (size_t i = 0, run = 0; i < text.size; i++) {
    run = text.data[i] == '`' ? run + 1 : 0;
    fence = PK_MAX(fence, run + 1);
  }
  const char *padding = fence > 1 || !text.size ? " " : "";
  pk_put_repeated(out, '`', fence);
  pk_put(out, padding);
  for (size_t i = 0; i < text.size; i++) {
    pk_put(out, text.data[i] != '|' ? "" : i && text.data[i - 1] == '\\' ? " \\" : "\\");
    pk_put_char(out, text.data[i]);
  }
  pk_put(out, padding);
  pk_put_repeated(out, '`', fence);
}

// A heading may come from the input, as a counter's name does.
static void put_heading(struct pk_buffer *out, const char *heading) {
  static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                              "_ ,/%()-";
  if (heading[0] == '_' || heading[strspn(heading, plain)])
    put_code(out, pk_str_of(heading));
  else
    pk_put(out, heading);
}

static void put_cell(struct pk_buffer *out, const struct pk_column *column, struct pk_cell cell) {
  if (column->type == PK_COLUMN_NAME && !cell.is_missing) {
    put_code(out, cell.name);
    return;
  }
  bool is_integer = column->type == PK_COLUMN_COUNT || column->type == PK_COLUMN_NANOSECONDS;
  pk_put(out, column->is_change && is_integer && !cell.is_missing && cell.integer > 0 ? "+" : "");
  // Two tildes in a line would strike out what lies between them.
  pk_put(out, cell.is_estimate && !cell.is_missing ? "\\" : "");
  pk_put_cell_for_people(out, column->type, cell);
  out->size = pk_str_trim_end(pk_buffer_str(out)).size;
}

struct pk_error *pk_table_write_markdown(struct pk_table_view *view, struct pk_output *output) {
  struct pk_buffer *out = &output->pending;
  PK_FOR_EACH (column, view->columns) {
    pk_put(out, "| ");
    put_heading(out, column->heading);
    pk_put_char(out, ' ');
  }
  pk_put(out, "|\n");
  PK_FOR_EACH (column, view->columns)
    pk_put(out, pk_is_text_column(column->type) && !column->is_change ? "|---" : "|--:");
  pk_put(out, "|\n");
  for (size_t row = 0; row < view->row_count; row++) {
    pk_table_view_load(view, row);
    for (size_t column = 0; column < view->columns.size; column++) {
      pk_put(out, "| ");
      put_cell(out, &view->columns.data[column], view->cells[column]);
      pk_put_char(out, ' ');
    }
    pk_put(out, "|\n");
    PK_TRY(pk_output_drain(output));
  }
  return NULL;
}

// Tables in GitHub's Markdown. Text from the input is set as code, so that it stays text.
#include "view.h"

#include "profkit/support/base/cxx_name.h"
#include "profkit/support/base/escape.h"

#include <ctype.h>

enum { NAME_LIMIT = 120 };

static void put_code(struct pk_buffer *out, struct pk_str name, bool is_in_table) {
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
    if (is_in_table && text.data[i] == '|')
      pk_put(out, i && text.data[i - 1] == '\\' ? " \\" : "\\");
    pk_put_char(out, text.data[i]);
  }
  pk_put(out, padding);
  pk_put_repeated(out, '`', fence);
}

// Whether the word can be neither markup nor a link.
static bool is_plain(struct pk_str word) {
  for (size_t i = 0; i < word.size; i++) {
    char c = word.data[i];
    bool is_decimal_point = c == '.' && i + 1 < word.size && pk_is_digit(word.data[i + 1]);
    if (!isalnum((unsigned char)c) && !strchr("'%()", c) && !is_decimal_point)
      return false;
  }
  return true;
}

// Names from the input may stand anywhere in a sentence, so each word is judged.
static void put_sentence(struct pk_buffer *out, struct pk_str sentence) {
  while (sentence.size) {
    struct pk_str word = pk_str_take_until(&sentence, ' '), bare = word;
    while (bare.size && strchr(".,:;", bare.data[bare.size - 1]))
      bare.size--;
    if (is_plain(bare))
      pk_put_str(out, bare);
    else
      put_code(out, bare, false);
    pk_put_str(out, pk_str_skip(word, bare.size));
    pk_put(out, sentence.size ? " " : "");
  }
}

void pk_put_caption(struct pk_buffer *out, int format, struct pk_str lines) {
  if (format != PK_REPORT_MARKDOWN) {
    pk_put_str(out, lines);
    return;
  }
  while (lines.size) {
    put_sentence(out, pk_str_take_until(&lines, '\n'));
    pk_put(out, "\n\n");
  }
}

// A heading may come from the input, as a counter's name does.
static void put_heading(struct pk_buffer *out, const char *heading) {
  static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                              "_ ,/%()-";
  if (heading[0] == '_' || heading[strspn(heading, plain)])
    put_code(out, pk_str_of(heading), true);
  else
    pk_put(out, heading);
}

static void put_cell(struct pk_buffer *out, const struct pk_column *column, struct pk_cell cell) {
  if (column->type == PK_COLUMN_NAME && !cell.is_missing) {
    PK_AUTO(pk_buffer) name = {0};
    pk_put_fitted_name(&name, cell.name, pk_holds_names(column) ? NAME_LIMIT : SIZE_MAX);
    put_code(out, pk_buffer_str(&name), true);
    return;
  }
  bool is_integer = column->type == PK_COLUMN_COUNT || column->type == PK_COLUMN_NANOSECONDS ||
                    column->type == PK_COLUMN_BYTES;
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

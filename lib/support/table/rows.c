#include "profkit/support/table/rows.h"

#include "profkit/support/base/sort.h"
#include "table_text.h"

struct order {
  const struct pk_rows *rows;
  size_t column;
};

static int compare_rows(uint32_t a, uint32_t b, const void *context) {
  const struct order *order = context;
  const struct pk_rows *rows = order->rows;
  const struct pk_cell *left = &rows->cells.data[a * rows->column_count];
  const struct pk_cell *right = &rows->cells.data[b * rows->column_count];
  int result = PK_COMPARE(right[order->column].integer, left[order->column].integer);
  for (size_t column = 0; !result && column < rows->column_count; column++) {
    if (!pk_is_text_column(rows->columns[column].type))
      continue;
    result = PK_COMPARE(left[column].is_missing, right[column].is_missing);
    if (!result && !left[column].is_missing)
      result = pk_str_compare(left[column].name, right[column].name);
  }
  return result;
}

void pk_rows_sort(struct pk_rows *rows, size_t column) {
  size_t count = pk_rows_count(rows);
  PK_AUTO_FREE uint32_t *order = pk_sorted_ids(count, compare_rows, &(struct order){rows, column});
  PK_AUTO_FREE struct pk_cell *unsorted = rows->cells.data;
  memset(&rows->cells, 0, sizeof rows->cells);
  for (size_t row = 0; row < count; row++)
    PK_APPEND(rows->cells, &unsorted[order[row] * rows->column_count], rows->column_count);
}

static void fill_row(const void *context, size_t row, struct pk_cell *cells) {
  const struct pk_rows *rows = context;
  memcpy(cells, &rows->cells.data[row * rows->column_count], rows->column_count * sizeof *cells);
}

struct pk_error *pk_rows_write(const struct pk_rows *rows, size_t limit, int format,
                               struct pk_output *output) {
  struct pk_table table = {rows->columns, rows->column_count, PK_MIN(pk_rows_count(rows), limit),
                           fill_row, rows};
  return pk_table_write(&table, format, output);
}

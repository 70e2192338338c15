#include "profkit/support/base/sort.h"
#include "view.h"

struct order {
  const struct pk_table *table;
  size_t column;
};

static int compare_cells(enum pk_column_type type, const struct pk_cell *a,
                         const struct pk_cell *b) {
  if (a->is_missing || b->is_missing)
    return PK_COMPARE(a->is_missing, b->is_missing);
  if (pk_is_text_column(type))
    return pk_str_compare(a->name, b->name);
  bool is_real = type == PK_COLUMN_PERCENT || type == PK_COLUMN_REAL;
  return is_real ? PK_COMPARE(b->real, a->real) : PK_COMPARE(b->integer, a->integer);
}

static int compare_rows(uint32_t a, uint32_t b, const void *context) {
  const struct order *order = context;
  const struct pk_table *table = order->table;
  const struct pk_cell *left = &table->cells.data[a * table->column_count];
  const struct pk_cell *right = &table->cells.data[b * table->column_count];
  int result = compare_cells(table->columns[order->column].type, &left[order->column],
                             &right[order->column]);
  for (size_t column = 0; !result && column < table->column_count; column++)
    if (pk_is_text_column(table->columns[column].type))
      result = compare_cells(PK_COLUMN_NAME, &left[column], &right[column]);
  return result;
}

void pk_table_sort(struct pk_table *table, size_t column) {
  size_t count = pk_table_size(table);
  PK_AUTO_FREE uint32_t *order = pk_sorted_ids(count, compare_rows, &(struct order){table, column});
  PK_AUTO_FREE struct pk_cell *unsorted = table->cells.data;
  memset(&table->cells, 0, sizeof table->cells);
  for (size_t row = 0; row < count; row++)
    PK_APPEND(table->cells, &unsorted[order[row] * table->column_count], table->column_count);
}

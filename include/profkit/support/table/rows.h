// A small table that is put together in memory, and may be sorted before it is written.
#ifndef PROFKIT_SUPPORT_TABLE_ROWS_H
#define PROFKIT_SUPPORT_TABLE_ROWS_H

#include "profkit/support/table/table.h"

// Columns and the text of cells are borrowed.
struct pk_rows {
  const struct pk_column *columns;
  size_t column_count;
  PK_VECTOR(struct pk_cell) cells;
};

#define PK_ROWS(column_array) ((struct pk_rows){(column_array), PK_COUNT(column_array)})

static inline void pk_rows_cleanup(struct pk_rows *rows) { free(rows->cells.data); }
static inline size_t pk_rows_count(const struct pk_rows *rows) {
  return rows->cells.size / rows->column_count;
}

static inline struct pk_cell pk_name_cell(struct pk_str name) {
  return (struct pk_cell){.name = name};
}
static inline struct pk_cell pk_number_cell(pk_u128 number) {
  return (struct pk_cell){.integer = (__int128)number};
}
static inline struct pk_cell pk_real_cell(double real) { return (struct pk_cell){.real = real}; }
static inline struct pk_cell pk_cell_if(bool is_known, struct pk_cell cell) {
  cell.is_missing = !is_known;
  return cell;
}
static inline struct pk_cell pk_percent_cell(pk_u128 part, pk_u128 whole) {
  return pk_real_cell(whole ? (double)part / (double)whole * 100 : 0);
}

// Cells beyond the table's columns are left out.
#define PK_ADD_ROW(rows, ...)                                                                      \
  do {                                                                                             \
    const struct pk_cell pk_row_[] = {__VA_ARGS__};                                                \
    PK_APPEND((rows)->cells, pk_row_, (rows)->column_count);                                       \
  } while (0)

// Descending by a column of integers, and then by the names.
void pk_rows_sort(struct pk_rows *rows, size_t column);

// Writes at most the first `limit` rows.
struct pk_error *pk_rows_write(const struct pk_rows *rows, size_t limit, int format,
                               struct pk_output *output);

#endif

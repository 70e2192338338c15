// A report's rows, written for people as a table or as Markdown, or for programs as CSV or JSON.
// Memory: the rows that are stored, and none of those that are made on demand.
#ifndef PROFKIT_SUPPORT_TABLE_TABLE_H
#define PROFKIT_SUPPORT_TABLE_TABLE_H

#include "profkit/support/io/output.h"

enum pk_report_format { PK_REPORT_TABLE, PK_REPORT_CSV, PK_REPORT_JSON, PK_REPORT_MARKDOWN };
extern const char *const pk_report_format_names[];

static inline bool pk_is_for_people(int format) {
  return format == PK_REPORT_TABLE || format == PK_REPORT_MARKDOWN;
}

enum pk_column_type {
  PK_COLUMN_NAME,  // text from the input
  PK_COLUMN_WORDS, // our own text, which Markdown need not protect
  PK_COLUMN_COUNT,
  PK_COLUMN_NANOSECONDS,
  PK_COLUMN_TIME_POINT, // in nanoseconds; people see exact seconds, in a form that flags take
  PK_COLUMN_BYTES,
  PK_COLUMN_PERCENT,
  PK_COLUMN_REAL,
  PK_COLUMN_BOOL, // in `integer`
};

// People see the columns that have a heading, and programs those that have a key. One with
// neither is hidden, and may serve to sort by.
struct pk_column {
  const char *key, *heading;
  enum pk_column_type type;
  bool is_change; // Markdown then shows a plus sign too
  bool is_prose;  // its texts may look like C++ names, but are not to be shortened like them
};

struct pk_cell {
  union {
    struct pk_str name;
    __int128 integer;
    double real; // also of a percentage
  };
  bool is_missing;
  bool is_estimate; // people see a ~ before it
};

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

// Its rows are either stored, or made on demand by `fill_row`. Columns and texts are borrowed.
struct pk_table {
  const struct pk_column *columns;
  size_t column_count;
  size_t row_count; // of those made on demand
  // The cells start zeroed. Their text must last until the next call.
  void (*fill_row)(const void *context, size_t row, struct pk_cell *cells);
  const void *context;
  PK_VECTOR(struct pk_cell) cells;
  bool is_parallel; // `fill_row` may run on several threads at once
  unsigned threads; // at most so many, or 0 for one on each core
};

#define PK_TABLE(column_array) ((struct pk_table){(column_array), PK_COUNT(column_array)})

static inline void pk_table_cleanup(struct pk_table *table) { free(table->cells.data); }

static inline size_t pk_table_size(const struct pk_table *table) {
  return table->fill_row ? table->row_count : table->cells.size / table->column_count;
}

// Cells beyond the table's columns are left out.
#define PK_ADD_ROW(table, ...)                                                                     \
  do {                                                                                             \
    const struct pk_cell pk_row_[] = {__VA_ARGS__};                                                \
    PK_APPEND((table)->cells, pk_row_, (table)->column_count);                                     \
  } while (0)

// Sorts the stored rows by a column, numbers descending and texts ascending, with missing cells
// last. Equal rows go by their texts.
void pk_table_sort(struct pk_table *table, size_t column);

// A table has human units, and long names are shortened so that rows fit the terminal. CSV and
// JSON, an array of row objects, have the columns' keys, full names and integer nanoseconds.
struct pk_error *pk_table_write(const struct pk_table *table, int format, struct pk_output *output);

// The same for at most the first `limit` rows.
struct pk_error *pk_table_write_top(const struct pk_table *table, size_t limit, int format,
                                    struct pk_output *output);

// Lines of printable text that stand above a table, in a format for people.
void pk_put_caption(struct pk_buffer *out, int format, struct pk_str lines);

// A duration in the unit that suits it, such as `1.25 ms`.
void pk_put_duration(struct pk_buffer *out, __int128 nanoseconds);
// The same for bytes, such as `4.00 KiB`.
void pk_put_size(struct pk_buffer *out, __int128 bytes);

#endif

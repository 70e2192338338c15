// A report's rows, written as a table for people, as CSV or as JSON.
#ifndef PROFKIT_SUPPORT_TABLE_H
#define PROFKIT_SUPPORT_TABLE_H

#include "profkit/support/output.h"

enum pk_report_format { PK_REPORT_TABLE, PK_REPORT_CSV, PK_REPORT_JSON };
extern const char *const pk_report_format_names[];

enum pk_column_type { PK_COLUMN_NAME, PK_COLUMN_COUNT, PK_COLUMN_NANOSECONDS, PK_COLUMN_PERCENT };

struct pk_column {
  const char *key, *heading;
  enum pk_column_type type;
};

union pk_cell {
  struct pk_str name;
  pk_u128 integer;
  double percent;
};

enum { PK_MAX_COLUMNS = 16 };

struct pk_table {
  const struct pk_column *columns; // at most one is a name
  size_t column_count, row_count;
  void (*fill_row)(const void *context, size_t row, union pk_cell *cells);
  const void *context;
};

// A table has human units, and long names lose their middle so that rows fit the terminal. CSV and
// JSON, an array of row objects, have the columns' keys, full names and integer nanoseconds.
struct pk_error *pk_table_write(const struct pk_table *table, int format, struct pk_output *output);

#endif

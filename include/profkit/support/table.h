// A report's rows, written as a table for people, as CSV or as JSON.
#ifndef PROFKIT_SUPPORT_TABLE_H
#define PROFKIT_SUPPORT_TABLE_H

#include "profkit/support/output.h"

enum pk_report_format { PK_REPORT_TABLE, PK_REPORT_CSV, PK_REPORT_JSON };
extern const char *const pk_report_format_names[];

enum pk_column_type {
  PK_COLUMN_NAME,
  PK_COLUMN_COUNT,
  PK_COLUMN_NANOSECONDS,
  PK_COLUMN_BYTES,
  PK_COLUMN_PERCENT,
  PK_COLUMN_REAL,
};

struct pk_column {
  const char *key, *heading;
  enum pk_column_type type;
};

struct pk_cell {
  union {
    struct pk_str name;
    __int128 integer;
    double real; // also of a percentage
  };
  bool is_missing;
};

struct pk_table {
  const struct pk_column *columns;
  size_t column_count, row_count;
  // The cells start zeroed. Their text must last until the next call.
  void (*fill_row)(const void *context, size_t row, struct pk_cell *cells);
  const void *context;
};

// A table has human units, and long names lose their middle so that rows fit the terminal. CSV and
// JSON, an array of row objects, have the columns' keys, full names and integer nanoseconds.
struct pk_error *pk_table_write(const struct pk_table *table, int format, struct pk_output *output);

// A duration in the unit that suits it, such as `1.25 ms`.
void pk_put_duration(struct pk_buffer *out, __int128 nanoseconds);

#endif

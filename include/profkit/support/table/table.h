// A report's rows, written for people as a table or as Markdown, or for programs as CSV or JSON.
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
  PK_COLUMN_BYTES,
  PK_COLUMN_PERCENT,
  PK_COLUMN_REAL,
};

// People see the columns that have a heading, and programs those that have a key.
struct pk_column {
  const char *key, *heading;
  enum pk_column_type type;
  bool is_change; // Markdown then shows a plus sign too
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

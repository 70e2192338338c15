// The SQLite files of rocprofv3 (rocpd) and of rocprof, as queries whose columns are titled as in
// the CSV files. No query touches a process's stored environment.
#ifndef PROFKIT_LIB_ROCM_DATABASE_H
#define PROFKIT_LIB_ROCM_DATABASE_H

#include "profkit/support/input.h"
#include "schema.h"

struct pk_roc_table {
  const char *name;
  enum pk_roc_content content;
  const char *query;
  const char *unless; // a table that, if it has rows, holds the same
};

struct pk_roc_tables {
  const struct pk_roc_table **data;
  size_t size, capacity;
};

// Finds the known tables that have rows.
struct pk_error *pk_roc_database_list(const struct pk_input *input, struct pk_roc_tables *tables);

struct pk_error *pk_roc_database_read(const struct pk_input *input,
                                      const struct pk_roc_table *table,
                                      const struct pk_roc_row_consumer *consumer);

#endif

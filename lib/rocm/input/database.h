// The SQLite files of rocprofv3 (rocpd) and of rocprof, as queries whose columns are titled as in
// the CSV files. No query touches a process's stored environment.
#ifndef PROFKIT_LIB_ROCM_INPUT_DATABASE_H
#define PROFKIT_LIB_ROCM_INPUT_DATABASE_H

#include "connection.h"
#include "tables.h"

// What one table has of one process. Texts are ids in the pool of names, and what the database does
// not say is PK_ROC_NONE.
struct pk_roc_stored_table {
  const struct pk_roc_table *table;
  struct pk_str suffix; // of its name in the file; it lives as long as the pool
  uint64_t guid, host, pid;
  bool is_shared; // the table has rows of other GUIDs too
};

PK_DEFINE_VECTOR(pk_roc_stored_tables, struct pk_roc_stored_table)

// Finds the known tables that have rows, and refuses a schema that we do not know.
struct pk_error *pk_roc_database_list(const struct pk_input *input, struct pk_strpool *names,
                                      struct pk_roc_stored_tables *tables);

struct pk_error *pk_roc_database_read(struct pk_roc_database *database,
                                      const struct pk_roc_stored_table *stored,
                                      const struct pk_roc_row_consumer *consumer);
// A number that differs between two copies of a table if rows were added to one, or deleted.
struct pk_error *pk_roc_database_fingerprint(struct pk_roc_database *database,
                                             const struct pk_roc_stored_table *stored,
                                             uint64_t *fingerprint);

#endif

// A read-only SQLite connection that sees only what a writer has committed, and whose work is
// bounded by the size of the file.
#ifndef PROFKIT_LIB_ROCM_DATABASE_CONNECTION_H
#define PROFKIT_LIB_ROCM_DATABASE_CONNECTION_H

#include "profkit/support/io/input.h"

struct pk_roc_database {
  const struct pk_input *input;
  struct sqlite3 *handle;
  struct sqlite3_stmt *statement;
  struct sqlite3_vfs *vfs;          // for an input without a path
  struct pk_table_catalog *catalog; // see table_storage.h
  struct pk_shared_tables *shared;  // see shared_tables.h
  bool has_log;                     // a write-ahead log, whose pages replace those of the file
  uint64_t backward_rows; // left out by the latest reading, since they end before they start
  uint64_t size, steps;   // the size includes that of a write-ahead log
};

// Only this one names the file in its errors.
struct pk_error *pk_roc_database_open(const struct pk_input *input,
                                      struct pk_roc_database **database);
void pk_roc_database_close(struct pk_roc_database *database);

// Fails if `output` is the log or the journal of the database at `path`, which hold some of its
// rows.
struct pk_error *pk_roc_database_check_output(const char *path, const char *output);
// Whether the name is that of such a file.
bool pk_roc_names_database_log(const char *path);

// Replaces `statement`.
struct pk_error *pk_roc_database_prepare(struct pk_roc_database *database, const char *query);
struct pk_error *pk_roc_database_step(struct pk_roc_database *database, bool *has_row);
// Runs statements that give no rows.
struct pk_error *pk_roc_database_run(struct pk_roc_database *database, const char *statements);

// For further statements, which the caller finalizes.
struct pk_error *pk_roc_statement_prepare(struct pk_roc_database *database, const char *query,
                                          struct sqlite3_stmt **statement);
// Runs one again, with `id` as its parameter, up to its first row.
struct pk_error *pk_roc_statement_seek(struct pk_roc_database *database,
                                       struct sqlite3_stmt *statement, uint64_t id, bool *has_row);

#endif

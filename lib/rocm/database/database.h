// The SQLite files of rocprofv3 (rocpd), rocprof and rocmProfileData (.rpd): which of the tables of
// tables.h they have, and their rows. No query touches a process's stored environment.
#ifndef PROFKIT_LIB_ROCM_DATABASE_DATABASE_H
#define PROFKIT_LIB_ROCM_DATABASE_DATABASE_H

#include "connection.h"
#include "tables.h"

PK_DEFINE_VECTOR(pk_roc_stored_tables, struct pk_roc_stored_table)

// Finds the known tables that have rows, and refuses a schema that we do not know.
struct pk_error *pk_roc_database_list(const struct pk_input *input, struct pk_strpool *names,
                                      struct pk_roc_stored_tables *tables);

struct pk_error *pk_roc_database_read(struct pk_roc_database *database,
                                      const struct pk_roc_stored_table *stored, unsigned threads,
                                      const struct pk_roc_row_consumer *consumer);
// A number that differs between two copies of a table if rows were added to one, or deleted.
struct pk_error *pk_roc_database_fingerprint(struct pk_roc_database *database,
                                             const struct pk_roc_stored_table *stored,
                                             struct pk_strpool *names, uint64_t *fingerprint);

#endif

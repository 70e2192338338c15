// Reads a table of a database as rows of roles, as if it were a CSV file.
// Memory: what page_scan.h says, and the lookups.
#ifndef PROFKIT_LIB_ROCM_DATABASE_TABLE_ROWS_H
#define PROFKIT_LIB_ROCM_DATABASE_TABLE_ROWS_H

#include "connection.h"
#include "tables.h"

struct pk_error *pk_roc_read_table(struct pk_roc_database *database,
                                   const struct pk_roc_stored_table *stored, unsigned threads,
                                   const struct pk_roc_row_consumer *consumer);

#endif

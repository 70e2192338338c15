// A table that several processes share is read once for each of them, so it needs a way to the rows
// of one. Mostly they stand together and their ids rise with their rowids, and then rowids are that
// way. Any other table is hidden behind a temporary copy with an index on guid and id.
// Memory: about 100 bytes for each process in each table.
#ifndef PROFKIT_LIB_ROCM_DATABASE_SHARED_TABLES_H
#define PROFKIT_LIB_ROCM_DATABASE_SHARED_TABLES_H

#include "table_query.h"

// The rows of one process.
struct pk_roc_stretch {
  int64_t first, last; // rowids; there are no rows if `first` is the higher
  int64_t shift;       // from a row's id to its rowid
};

// Call this before the others. It does nothing for a table that is not shared, or is ready. It
// replaces the database's statement.
struct pk_error *pk_roc_prepare_shared_table(const struct pk_roc_table_query *query,
                                             const char *table);

// Whether the table is shared, and is read by rowids. The stretch is that of the query's process.
bool pk_roc_find_stretch(const struct pk_roc_table_query *query, const char *table,
                         struct pk_roc_stretch *stretch);

// Adds the test by which a shared table, under this alias, gives the rows of the query's process.
// `id` is what the statement compares the table's id with, or null.
void pk_roc_put_owner_test(struct pk_buffer *out, const struct pk_roc_table_query *query,
                           const char *table, char alias, const char *id);

void pk_shared_tables_free(struct pk_shared_tables *tables);

#endif

// How a database stores its tables. Memory: their names, and the columns of those that were asked
// about.
#ifndef PROFKIT_LIB_ROCM_DATABASE_TABLE_STORAGE_H
#define PROFKIT_LIB_ROCM_DATABASE_TABLE_STORAGE_H

#include "connection.h"
#include "profkit/support/base/vectors.h"

// The place of the column that is a row's key, and so is not in its record.
#define PK_KEY_COLUMN UINT32_MAX

struct pk_table_storage {
  uint32_t root_page;
  bool is_described;
  bool has_generated_column;
  bool is_keyed_by_id;          // `id` is the key of its B-tree
  struct pk_str_vector columns; // in the order of the records
};

// Gives null for a view, a missing table, and one with columns that are not stored. The result
// lasts as long as the database, whose statement this replaces.
struct pk_error *pk_find_stored_table(struct pk_roc_database *database, const char *name,
                                      struct pk_str suffix,
                                      const struct pk_table_storage **storage);

// Whether the table has the column.
bool pk_find_stored_column(const struct pk_table_storage *storage, const char *name,
                           uint32_t *place);

void pk_table_catalog_free(struct pk_table_catalog *catalog);

#endif

// Values of another table by id, each asked of SQLite once. Memory: up to 65,536 of them, or all if
// the table is not keyed by id.
#ifndef PROFKIT_LIB_ROCM_DATABASE_LOOKUP_H
#define PROFKIT_LIB_ROCM_DATABASE_LOOKUP_H

#include "sql.h"

struct pk_roc_lookup {
  struct pk_roc_database *database;
  struct pk_strpool *names;
  enum pk_roc_type type;
  struct sqlite3_stmt *statement; // null once all values are known
  struct pk_idmap ids;
  struct pk_u64_vector values;
};

// The lookup comes with its first three members set.
struct pk_error *pk_roc_lookup_start(struct pk_roc_lookup *lookup,
                                     const struct pk_roc_stored_table *owner,
                                     struct pk_roc_value value);
void pk_roc_lookup_cleanup(struct pk_roc_lookup *lookup);

// For pk_roc_look_up.
struct pk_error *pk_roc_fetch(struct pk_roc_lookup *lookup, uint64_t *slot);

// Replaces an id by its value, or by PK_ROC_NONE.
static inline struct pk_error *pk_roc_look_up(struct pk_roc_lookup *lookup, uint64_t *slot) {
  uint32_t known = pk_idmap_find(&lookup->ids, *slot);
  if (PK_UNLIKELY(known == PK_NO_ID))
    return pk_roc_fetch(lookup, slot);
  *slot = lookup->values.data[known];
  return NULL;
}

#endif

#include "lookup.h"

#include "shared_tables.h"
#include "table_storage.h"

#include <sqlite3.h>

enum { KEPT_LIMIT = 1 << 16 };

void pk_roc_lookup_cleanup(struct pk_roc_lookup *lookup) {
  sqlite3_finalize(lookup->statement);
  pk_idmap_cleanup(&lookup->ids);
  pk_u64_vector_cleanup(&lookup->values);
}

static void keep(struct pk_roc_lookup *lookup, uint64_t id, uint64_t value) {
  if (id != PK_ROC_NONE && pk_idmap_intern(&lookup->ids, id) == lookup->values.size)
    PK_PUSH(lookup->values, value);
}

static uint64_t current_value(const struct pk_roc_lookup *lookup, sqlite3_stmt *statement) {
  return pk_sql_slot(statement, 1, lookup->type, lookup->names);
}

static struct pk_error *fetch_all(struct pk_roc_lookup *lookup, const char *query) {
  PK_TRY(pk_roc_database_prepare(lookup->database, query));
  sqlite3_stmt *statement = lookup->database->statement;
  for (;;) {
    bool has_row;
    PK_TRY(pk_roc_database_step(lookup->database, &has_row));
    if (!has_row)
      return NULL;
    keep(lookup, pk_sql_slot(statement, 0, PK_TYPE_NUMBER, NULL), current_value(lookup, statement));
  }
}

struct pk_error *pk_roc_lookup_start(struct pk_roc_lookup *lookup,
                                     const struct pk_roc_stored_table *owner,
                                     struct pk_roc_value value) {
  const struct pk_roc_table_query owned = {lookup->database, owner, lookup->names};
  const struct pk_table_storage *storage;
  PK_TRY(pk_find_stored_table(lookup->database, value.table, owner->suffix, &storage));
  bool has_index = (storage && storage->is_keyed_by_id) || owner->is_shared;
  PK_TRY(pk_roc_prepare_shared_table(&owned, value.table));
  PK_AUTO(pk_buffer) query = {0};
  pk_put_format(&query, "SELECT id, %s FROM ", value.result);
  pk_sql_put_table(&query, value.table, owner->suffix);
  pk_put_format(&query, " X WHERE %s", has_index ? "id = ?1" : "1");
  pk_roc_put_owner_test(&query, &owned, value.table, 'X', "?1");
  return has_index ? pk_roc_statement_prepare(lookup->database, query.data, &lookup->statement)
                   : fetch_all(lookup, query.data);
}

struct pk_error *pk_roc_fetch(struct pk_roc_lookup *lookup, uint64_t *slot) {
  uint64_t id = *slot;
  *slot = PK_ROC_NONE;
  if (id == PK_ROC_NONE || !lookup->statement)
    return NULL;
  bool has_row;
  PK_TRY(pk_roc_statement_seek(lookup->database, lookup->statement, id, &has_row));
  if (has_row)
    *slot = current_value(lookup, lookup->statement);
  if (lookup->values.size == KEPT_LIMIT) {
    pk_idmap_cleanup(&lookup->ids);
    lookup->ids = (struct pk_idmap){0};
    lookup->values.size = 0;
  }
  keep(lookup, id, *slot);
  return NULL;
}

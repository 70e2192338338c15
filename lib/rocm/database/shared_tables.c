#include "shared_tables.h"

#include "table_storage.h"

#include <inttypes.h>
#include <sqlite3.h>

enum { STRETCH_LIMIT = 1 << 16 };

struct entry {
  bool is_prepared, has_stretches; // for a table
  bool has_rows;                   // for a process in a table
  struct pk_roc_stretch stretch;
};

struct pk_shared_tables {
  struct pk_strpool *keys; // a table's name, and for a process the id of its GUID
  PK_VECTOR(struct entry) entries;
};

void pk_shared_tables_free(struct pk_shared_tables *tables) {
  if (!tables)
    return;
  pk_strpool_free(tables->keys);
  free(tables->entries.data);
  free(tables);
}

// `guid` is null for the table itself. The entry lasts until the next call.
static struct entry *find_entry(const struct pk_roc_table_query *query, const char *table,
                                const uint64_t *guid) {
  struct pk_roc_database *database = query->database;
  if (!database->shared) {
    database->shared = PK_NEW(struct pk_shared_tables, 1);
    database->shared->keys = pk_strpool_new();
  }
  PK_AUTO(pk_buffer) key = {0};
  pk_sql_put_table(&key, table, query->stored->suffix);
  if (guid)
    pk_put_le64(&key, *guid);
  uint32_t id = pk_strpool_intern(database->shared->keys, pk_buffer_str(&key));
  PK_GROW_TO(database->shared->entries, id);
  return &database->shared->entries.data[id];
}

// The statement gives the first row from ?1 on that does not go on with GUID ?2 and shift ?3.
static struct pk_error *list_stretches(const struct pk_roc_table_query *query, const char *table,
                                       bool *has_stretches) {
  sqlite3_stmt *statement = query->database->statement;
  sqlite3_bind_text(statement, 3, "none", -1, SQLITE_STATIC);
  uint64_t guid = PK_ROC_NONE;
  for (int64_t first = INT64_MIN, count = 0;; count++) {
    bool has_row;
    PK_TRY(pk_roc_statement_seek(query->database, statement, (uint64_t)first, &has_row));
    *has_stretches = !has_row;
    if (!has_row || sqlite3_column_type(statement, 2) != SQLITE_INTEGER || count == STRETCH_LIMIT)
      return NULL;
    first = sqlite3_column_int64(statement, 0);
    int64_t shift = sqlite3_column_int64(statement, 2);
    if (count)
      find_entry(query, table, &guid)->stretch.last = first - (first > INT64_MIN);
    guid = pk_sql_slot(statement, 1, PK_TYPE_TEXT, query->names);
    struct entry *entry = find_entry(query, table, &guid);
    if (entry->has_rows)
      return NULL;
    *entry = (struct entry){.has_rows = true, .stretch = {first, INT64_MAX, shift}};
    sqlite3_reset(statement);
    const char *text =
        guid == PK_ROC_NONE ? NULL : pk_strpool_get(query->names, (uint32_t)guid).data;
    sqlite3_bind_text(statement, 2, text, -1, SQLITE_TRANSIENT);
    sqlite3_bind_int64(statement, 3, shift);
  }
}

static struct pk_error *find_stretches(const struct pk_roc_table_query *query, const char *table,
                                       const char *quoted, bool *has_stretches) {
  const struct pk_table_storage *storage;
  PK_TRY(pk_find_stored_table(query->database, table, query->stored->suffix, &storage));
  PK_AUTO(pk_buffer) sql = {0};
  pk_put_format(&sql,
                "SELECT _rowid_, guid, _rowid_ - id FROM %s WHERE _rowid_ >= ?1 AND"
                " (guid IS NOT ?2 OR _rowid_ - id IS NOT ?3) ORDER BY _rowid_ LIMIT 1",
                quoted);
  uint32_t place;
  *has_stretches = storage && !pk_find_stored_column(storage, "_rowid_", &place) &&
                   pk_sql_is_valid(query->database, sql.data);
  return *has_stretches ? list_stretches(query, table, has_stretches) : NULL;
}

static struct pk_error *copy_with_index(struct pk_roc_database *database, const char *quoted) {
  PK_AUTO(pk_buffer) sql = {0};
  pk_put_format(&sql, "CREATE TEMP TABLE %s AS SELECT * FROM main.%s;", quoted, quoted);
  pk_put_format(&sql, "CREATE INDEX temp.\"index of %s ON %s (guid, id)", quoted + 1, quoted);
  return pk_roc_database_run(database, sql.data);
}

struct pk_error *pk_roc_prepare_shared_table(const struct pk_roc_table_query *query,
                                             const char *table) {
  if (!query->stored->is_shared || find_entry(query, table, NULL)->is_prepared)
    return NULL;
  PK_AUTO(pk_buffer) quoted = {0};
  pk_sql_put_table(&quoted, table, query->stored->suffix);
  bool has_stretches;
  PK_TRY(find_stretches(query, table, quoted.data, &has_stretches));
  if (!has_stretches)
    PK_TRY(copy_with_index(query->database, quoted.data));
  *find_entry(query, table, NULL) =
      (struct entry){.is_prepared = true, .has_stretches = has_stretches};
  return NULL;
}

bool pk_roc_find_stretch(const struct pk_roc_table_query *query, const char *table,
                         struct pk_roc_stretch *stretch) {
  if (!query->stored->is_shared || !find_entry(query, table, NULL)->has_stretches)
    return false;
  const struct entry *entry = find_entry(query, table, &query->stored->guid);
  *stretch = entry->has_rows ? entry->stretch : (struct pk_roc_stretch){.first = 1, .last = 0};
  return true;
}

void pk_roc_put_owner_test(struct pk_buffer *out, const struct pk_roc_table_query *query,
                           const char *table, char alias, const char *id) {
  const struct pk_roc_stored_table *stored = query->stored;
  struct pk_roc_stretch stretch;
  if (pk_roc_find_stretch(query, table, &stretch)) {
    pk_put_format(out, " AND %c._rowid_ BETWEEN %" PRId64 " AND %" PRId64, alias, stretch.first,
                  stretch.last);
    if (id)
      pk_put_format(out, " AND %c._rowid_ = %s + %" PRId64, alias, id, stretch.shift);
  } else if (stored->is_shared && stored->guid == PK_ROC_NONE) {
    pk_put_format(out, " AND %c.guid IS NULL", alias);
  } else if (stored->is_shared) {
    pk_put_format(out, " AND %c.guid = ", alias);
    pk_sql_put_quoted(out, '\'', pk_strpool_get(query->names, (uint32_t)stored->guid), PK_STR(""));
  }
}

#include "table_storage.h"

#include "sql.h"

#include <sqlite3.h>

struct pk_table_catalog {
  struct pk_strpool *names, *column_names;
  PK_VECTOR(struct pk_table_storage) tables; // by name
};

void pk_table_catalog_free(struct pk_table_catalog *catalog) {
  if (!catalog)
    return;
  PK_FOR_EACH (table, catalog->tables)
    pk_str_vector_cleanup(&table->columns);
  free(catalog->tables.data);
  pk_strpool_free(catalog->names);
  pk_strpool_free(catalog->column_names);
  free(catalog);
}

// A merged database has thousands of tables, so their list is read once.
static struct pk_error *read_catalog(struct pk_roc_database *database) {
  struct pk_table_catalog *catalog = database->catalog = PK_NEW(struct pk_table_catalog, 1);
  catalog->names = pk_strpool_new();
  catalog->column_names = pk_strpool_new();
  PK_TRY(pk_roc_database_prepare(
      database, "SELECT name, rootpage FROM sqlite_master WHERE type = 'table' AND rootpage > 1"));
  for (;;) {
    bool has_row;
    PK_TRY(pk_roc_database_step(database, &has_row));
    if (!has_row)
      return NULL;
    uint32_t id = pk_strpool_intern(catalog->names, pk_sql_text(database->statement, 0));
    PK_GROW_TO(catalog->tables, id);
    catalog->tables.data[id].root_page = (uint32_t)sqlite3_column_int64(database->statement, 1);
  }
}

// A primary key that needs no index of its own is the key of the table's B-tree.
static struct pk_error *describe(struct pk_roc_database *database, struct pk_str name,
                                 struct pk_table_storage *table) {
  PK_TRY(pk_roc_database_prepare(database,
                                 "SELECT name, hidden, pk AND name = 'id' AND NOT EXISTS"
                                 " (SELECT 1 FROM pragma_index_list(?1) WHERE origin = 'pk')"
                                 " FROM pragma_table_xinfo(?1)"));
  sqlite3_stmt *statement = database->statement;
  sqlite3_bind_text(statement, 1, name.data, (int)name.size, SQLITE_TRANSIENT);
  struct pk_strpool *names = database->catalog->column_names;
  for (;;) {
    bool has_row;
    PK_TRY(pk_roc_database_step(database, &has_row));
    if (!has_row)
      break;
    PK_PUSH(table->columns,
            pk_strpool_get(names, pk_strpool_intern(names, pk_sql_text(statement, 0))));
    table->has_generated_column |= sqlite3_column_int(statement, 1) != 0;
    table->is_keyed_by_id |= sqlite3_column_int(statement, 2) != 0;
  }
  table->is_described = true;
  return NULL;
}

struct pk_error *pk_find_stored_table(struct pk_roc_database *database, const char *name,
                                      struct pk_str suffix,
                                      const struct pk_table_storage **storage) {
  *storage = NULL;
  if (!database->catalog)
    PK_TRY(read_catalog(database));
  PK_AUTO(pk_buffer) full_name = {0};
  pk_put(&full_name, name);
  pk_put_str(&full_name, suffix);
  uint32_t id = pk_strpool_intern(database->catalog->names, pk_buffer_str(&full_name));
  if (id >= database->catalog->tables.size)
    return NULL;
  struct pk_table_storage *table = &database->catalog->tables.data[id];
  if (!table->is_described)
    PK_TRY(describe(database, pk_buffer_str(&full_name), table));
  *storage = table->has_generated_column ? NULL : table;
  return NULL;
}

bool pk_find_stored_column(const struct pk_table_storage *storage, const char *name,
                           uint32_t *place) {
  for (uint32_t column = 0; column < storage->columns.size; column++)
    if (strcasecmp(storage->columns.data[column].data, name) == 0) {
      *place = storage->is_keyed_by_id && strcmp(name, "id") == 0 ? PK_KEY_COLUMN : column;
      return true;
    }
  return false;
}

#include "sql.h"

#include <sqlite3.h>

static void put_escaped(struct pk_buffer *out, char quote, struct pk_str text) {
  for (size_t i = 0; i < text.size; i++) {
    if (text.data[i] == quote)
      pk_put_char(out, quote);
    pk_put_char(out, text.data[i]);
  }
}

void pk_sql_put_quoted(struct pk_buffer *out, char quote, struct pk_str text,
                       struct pk_str suffix) {
  pk_put_char(out, quote);
  put_escaped(out, quote, text);
  put_escaped(out, quote, suffix);
  pk_put_format(out, "%c", quote);
}

void pk_sql_put_table(struct pk_buffer *out, const char *name, struct pk_str suffix) {
  pk_sql_put_quoted(out, '"', pk_str_of(name), suffix);
}

struct pk_error *pk_sql_in_table(const struct pk_roc_database *database,
                                 const struct pk_roc_stored_table *stored, struct pk_error *error) {
  return pk_error_within(error, "%s: table %s", database->input->name, stored->table->name);
}

bool pk_sql_is_valid(struct pk_roc_database *database, const char *query) {
  struct pk_error *error = pk_roc_database_prepare(database, query);
  bool is_valid = !error;
  pk_error_free(error);
  return is_valid;
}

struct pk_str pk_sql_text(sqlite3_stmt *statement, int column) {
  const char *text = (const char *)sqlite3_column_text(statement, column);
  return (struct pk_str){text ? text : "", (size_t)sqlite3_column_bytes(statement, column)};
}

uint64_t pk_sql_slot(sqlite3_stmt *statement, int column, enum pk_roc_type type,
                     struct pk_strpool *names) {
  int stored = sqlite3_column_type(statement, column);
  if (type == PK_TYPE_TEXT && stored != SQLITE_NULL)
    return pk_strpool_intern(names, pk_sql_text(statement, column));
  if (type == PK_TYPE_REAL && (stored == SQLITE_FLOAT || stored == SQLITE_INTEGER))
    return pk_roc_real_to_slot(sqlite3_column_double(statement, column));
  return stored == SQLITE_INTEGER ? (uint64_t)sqlite3_column_int64(statement, column) : PK_ROC_NONE;
}

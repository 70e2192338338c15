// Puts queries together, and turns their results into the slots of a row.
#ifndef PROFKIT_LIB_ROCM_DATABASE_SQL_H
#define PROFKIT_LIB_ROCM_DATABASE_SQL_H

#include "connection.h"
#include "tables.h"

// With `"` this is an identifier, and with `'` a string. The text ends with `suffix`.
void pk_sql_put_quoted(struct pk_buffer *out, char quote, struct pk_str text, struct pk_str suffix);
void pk_sql_put_table(struct pk_buffer *out, const char *name, struct pk_str suffix);

// Puts "FILE: table NAME: " before an error, and passes null through.
struct pk_error *pk_sql_in_table(const struct pk_roc_database *database,
                                 const struct pk_roc_stored_table *stored, struct pk_error *error);

// Whether the query names only what the database has. It replaces the database's statement. A file
// that is damaged has shown that before, when its schema was read.
bool pk_sql_is_valid(struct pk_roc_database *database, const char *query);

struct pk_str pk_sql_text(struct sqlite3_stmt *statement, int column);
// PK_ROC_NONE for null, and for anything but a number where one is wanted.
uint64_t pk_sql_slot(struct sqlite3_stmt *statement, int column, enum pk_roc_type type,
                     struct pk_strpool *names);

#endif

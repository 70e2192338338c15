// What is asked of a table's rows, and the SQL for it.
#ifndef PROFKIT_LIB_ROCM_DATABASE_TABLE_QUERY_H
#define PROFKIT_LIB_ROCM_DATABASE_TABLE_QUERY_H

#include "sql.h"

// The source of a pk_roc_value.
struct pk_roc_selected {
  const char *source;
  enum pk_roc_type type;
};

struct pk_roc_table_query {
  struct pk_roc_database *database;
  const struct pk_roc_stored_table *stored;
  struct pk_strpool *names;
  PK_VECTOR(struct pk_roc_selected) selected;
};

static inline void pk_roc_table_query_cleanup(struct pk_roc_table_query *query) {
  free(query->selected.data);
}

// Finds or adds, and returns the place among the selected values.
uint32_t pk_roc_select(struct pk_roc_table_query *query, const char *source, enum pk_roc_type type);

// A bit for each of the table's joins that the selected values need.
unsigned pk_roc_needed_joins(const struct pk_roc_table_query *query);

// Makes the temporary tables that the query needs, unless an earlier one has.
struct pk_error *pk_roc_set_up_tables(const struct pk_roc_table_query *query);

// It ends in a WHERE clause.
void pk_roc_put_query(struct pk_buffer *out, const struct pk_roc_table_query *query);

// The selected values of the statement's current row.
void pk_roc_read_selected(const struct pk_roc_table_query *query, struct sqlite3_stmt *statement,
                          uint64_t *values);

#endif

#include "table_query.h"

#include "shared_tables.h"

uint32_t pk_roc_select(struct pk_roc_table_query *query, const char *source,
                       enum pk_roc_type type) {
  PK_FOR_EACH (selected, query->selected)
    if (selected->type == type && strcmp(selected->source, source) == 0)
      return (uint32_t)(selected - query->selected.data);
  PK_PUSH(query->selected, (struct pk_roc_selected){source, type});
  return (uint32_t)query->selected.size - 1;
}

static unsigned joins_named_in(const struct pk_roc_table *table, const char *sql) {
  unsigned joins = 0;
  for (unsigned i = 0; i < PK_ROC_JOIN_LIMIT && table->joins[i].alias; i++)
    if (strstr(sql, (const char[]){table->joins[i].alias, '.', 0}))
      joins |= 1U << i | joins_named_in(table, table->joins[i].on);
  return joins;
}

unsigned pk_roc_needed_joins(const struct pk_roc_table_query *query) {
  unsigned joins = 0;
  PK_FOR_EACH (selected, query->selected)
    joins |= joins_named_in(query->stored->table, selected->source);
  return joins;
}

struct pk_error *pk_roc_set_up_tables(const struct pk_roc_table_query *query) {
  PK_TRY(pk_roc_prepare_shared_table(query, query->stored->table->name));
  for (unsigned joins = pk_roc_needed_joins(query); joins; joins &= joins - 1) {
    const struct pk_roc_table_join *join = &query->stored->table->joins[__builtin_ctz(joins)];
    PK_TRY(pk_roc_prepare_shared_table(query, join->table));
    PK_AUTO(pk_buffer) probe = {0};
    pk_put_format(&probe, "SELECT 1 FROM temp.%s", join->table);
    if (join->setup && !pk_sql_is_valid(query->database, probe.data))
      PK_TRY(pk_roc_database_run(query->database, join->setup));
  }
  return NULL;
}

static void put_join(struct pk_buffer *out, const struct pk_roc_table_query *query,
                     const struct pk_roc_table_join *join) {
  pk_put(out, " LEFT JOIN ");
  pk_sql_put_table(out, join->table, query->stored->suffix);
  pk_put_format(out, " %c ON %c.%s = %s", join->alias, join->alias, join->key ? join->key : "id",
                join->on);
  pk_roc_put_owner_test(out, query, join->table, join->alias, join->key ? NULL : join->on);
}

void pk_roc_put_query(struct pk_buffer *out, const struct pk_roc_table_query *query) {
  const struct pk_roc_stored_table *stored = query->stored;
  pk_put(out, "SELECT ");
  PK_FOR_EACH (selected, query->selected)
    pk_put_format(out, "%s, ", selected->source);
  pk_put(out, "NULL FROM ");
  pk_sql_put_table(out, stored->table->name, stored->suffix);
  pk_put(out, " X");
  for (unsigned joins = pk_roc_needed_joins(query); joins; joins &= joins - 1)
    put_join(out, query, &stored->table->joins[__builtin_ctz(joins)]);
  pk_put_format(out, " WHERE 1");
  pk_roc_put_owner_test(out, query, stored->table->name, 'X', NULL);
}

void pk_roc_read_selected(const struct pk_roc_table_query *query, struct sqlite3_stmt *statement,
                          uint64_t *values) {
  for (size_t i = 0; i < query->selected.size; i++)
    values[i] = pk_sql_slot(statement, (int)i, query->selected.data[i].type, query->names);
}

#include "table_rows.h"

#include "lookup.h"
#include "page_scan.h"

#include <inttypes.h>
#include <sqlite3.h>

// A pk_roc_value, made ready.
struct term {
  uint32_t place; // among the selected values
  bool is_given, is_looked_up;
  struct pk_roc_lookup lookup;
};

struct field {
  enum pk_roc_role role;
  bool is_fallback; // for the field before it
  struct term value, condition;
};

struct reading {
  struct pk_roc_table_query query;
  const struct pk_roc_row_consumer *consumer;
  PK_VECTOR(struct field) fields;
  struct term condition;
  uint64_t roles; // that have a field
  struct pk_strpool *titled_sources;
  uint64_t row[PK_ROLES + 1], number;
};

static void reading_cleanup(struct reading *reading) {
  PK_FOR_EACH (field, reading->fields) {
    pk_roc_lookup_cleanup(&field->value.lookup);
    pk_roc_lookup_cleanup(&field->condition.lookup);
  }
  free(reading->fields.data);
  pk_roc_lookup_cleanup(&reading->condition.lookup);
  pk_roc_table_query_cleanup(&reading->query);
  pk_strpool_free(reading->titled_sources);
}

static struct pk_error *start_term(struct reading *reading, struct pk_roc_value value,
                                   enum pk_roc_type type, struct term *term) {
  struct pk_roc_table_query *query = &reading->query;
  if (!value.source)
    return NULL;
  *term = (struct term){
      .place = pk_roc_select(query, value.source, value.table ? PK_TYPE_NUMBER : type),
      .is_given = true,
      .is_looked_up = value.table,
      .lookup = {.database = query->database, .names = query->names, .type = type}};
  return value.table ? pk_roc_lookup_start(&term->lookup, query->stored, value) : NULL;
}

static struct pk_error *find_in_database(const struct reading *reading, struct pk_roc_value value,
                                         bool *is_there) {
  PK_AUTO(pk_roc_table_query) query = {reading->query.database, reading->query.stored,
                                       reading->query.names};
  pk_roc_select(&query, value.source, PK_TYPE_NUMBER);
  PK_TRY(pk_roc_set_up_tables(&query));
  PK_AUTO(pk_buffer) sql = {0};
  pk_roc_put_query(&sql, &query);
  if (value.table) {
    pk_put_format(&sql, " UNION ALL SELECT %s, NULL FROM ", value.result);
    pk_sql_put_table(&sql, value.table, query.stored->suffix);
  }
  *is_there = pk_sql_is_valid(query.database, sql.data);
  return NULL;
}

static struct pk_error *add_field(struct reading *reading, const struct pk_roc_column *column) {
  uint64_t role = PK_ROLE_BIT(column->role);
  bool is_read = reading->consumer->roles & role;
  if (is_read && column->is_optional)
    PK_TRY(find_in_database(reading, column->value, &is_read));
  if (!is_read)
    return NULL;
  PK_PUSH(reading->fields, (struct field){column->role, .is_fallback = reading->roles & role});
  reading->roles |= role;
  struct field *field = &PK_LAST(reading->fields);
  PK_TRY(start_term(reading, column->value, pk_roc_role_type(column->role), &field->value));
  return start_term(reading, column->condition, PK_TYPE_NUMBER, &field->condition);
}

static struct pk_error *read_titles(struct reading *reading, struct pk_csv_cells *titles) {
  struct pk_roc_database *database = reading->query.database;
  PK_AUTO(pk_buffer) sql = {0};
  pk_put(&sql, "SELECT * FROM ");
  pk_sql_put_table(&sql, reading->query.stored->table->name, reading->query.stored->suffix);
  PK_TRY(pk_roc_database_prepare(database, sql.data));
  for (int column = 0; column < sqlite3_column_count(database->statement); column++)
    PK_PUSH(*titles, pk_str_of(sqlite3_column_name(database->statement, column)));
  return NULL;
}

static struct pk_error *add_titled_fields(struct reading *reading) {
  PK_AUTO(pk_csv_cells) titles = {0};
  PK_TRY(read_titles(reading, &titles));
  PK_AUTO(pk_roc_schema) schema = {0};
  pk_roc_schema_read(&titles, &schema);
  schema.content = reading->query.stored->table->content;
  schema.columns[PK_ROLE_KIND] = PK_NO_COLUMN;
  schema.counter_columns.size = 0;
  PK_TRY(pk_roc_schema_check(&titles, &schema));
  struct pk_strpool *sources = reading->titled_sources = pk_strpool_new();
  for (enum pk_roc_role role = 0; role < PK_ROLES; role++) {
    if (schema.columns[role] == PK_NO_COLUMN || reading->roles & PK_ROLE_BIT(role))
      continue;
    PK_AUTO(pk_buffer) sql = {0};
    pk_sql_put_quoted(&sql, '"', titles.data[schema.columns[role]], PK_STR(""));
    struct pk_str source = pk_strpool_get(sources, pk_strpool_intern(sources, pk_buffer_str(&sql)));
    PK_TRY(add_field(reading, &(struct pk_roc_column){role, {source.data}}));
  }
  return NULL;
}

// Only the roles that the consumer wants are selected, which spares the joins behind the others.
static struct pk_error *start_reading(struct reading *reading) {
  const struct pk_roc_stored_table *stored = reading->query.stored;
  memset(reading->row, 0xff, sizeof reading->row);
  reading->row[PK_ROLE_GUID] = stored->guid;
  reading->row[PK_ROLE_PID] = stored->pid;
  for (const struct pk_roc_column *column = stored->table->columns; column->value.source; column++)
    PK_TRY(add_field(reading, column));
  if (stored->table->has_titles)
    PK_TRY(add_titled_fields(reading));
  return start_term(reading, stored->table->condition, PK_TYPE_NUMBER, &reading->condition);
}

static inline struct pk_error *evaluate(struct term *term, const uint64_t *values, uint64_t *slot) {
  *slot = values[term->place];
  return term->is_looked_up ? pk_roc_look_up(&term->lookup, slot) : NULL;
}

static inline struct pk_error *test(struct term *condition, const uint64_t *values, bool *holds) {
  uint64_t verdict = 1;
  if (condition->is_given)
    PK_TRY(evaluate(condition, values, &verdict));
  *holds = verdict == 1;
  return NULL;
}

static inline struct pk_error *check_times(const struct reading *reading, bool *counts) {
  uint64_t start = reading->row[PK_ROLE_START], end = reading->row[PK_ROLE_END];
  if (start <= end && end <= INT64_MAX)
    return NULL;
  bool has_bad_start = reading->roles & PK_ROLE_BIT(PK_ROLE_START) && start > INT64_MAX;
  if (has_bad_start || (reading->roles & PK_ROLE_BIT(PK_ROLE_END) && end > INT64_MAX))
    return pk_error_new("the %s is not a whole number of nanoseconds",
                        has_bad_start ? "start" : "end");
  *counts = start <= end;
  reading->query.database->backward_rows += !*counts;
  return NULL;
}

static inline struct pk_error *fill_row(struct reading *reading, const uint64_t *values,
                                        bool *counts) {
  PK_TRY(test(&reading->condition, values, counts));
  if (!*counts)
    return NULL;
  PK_FOR_EACH (field, reading->fields) {
    uint64_t *slot = &reading->row[field->role];
    if (field->is_fallback && *slot != PK_ROC_NONE)
      continue;
    bool applies;
    PK_TRY(test(&field->condition, values, &applies));
    *slot = PK_ROC_NONE;
    if (applies)
      PK_TRY(evaluate(&field->value, values, slot));
  }
  return check_times(reading, counts);
}

static struct pk_error *in_row(const struct reading *reading, struct pk_error *error) {
  return pk_error_within(error, "%s: table %s, row %" PRIu64, reading->query.database->input->name,
                         reading->query.stored->table->name, reading->number);
}

static struct pk_error *give_row(void *context, const uint64_t *values) {
  struct reading *reading = context;
  bool counts;
  struct pk_error *error = fill_row(reading, values, &counts);
  if (PK_UNLIKELY(error))
    return in_row(reading, error);
  reading->number++;
  return counts ? reading->consumer->take(reading->consumer->context, reading->row) : NULL;
}

static struct pk_error *run_query(struct reading *reading) {
  struct pk_roc_database *database = reading->query.database;
  PK_AUTO(pk_buffer) sql = {0};
  pk_roc_put_query(&sql, &reading->query);
  struct pk_error *failure = pk_roc_set_up_tables(&reading->query);
  if (!failure)
    failure = pk_roc_database_prepare(database, sql.data);
  PK_TRY(pk_sql_in_table(database, reading->query.stored, failure));
  PK_AUTO_FREE uint64_t *values = PK_NEW(uint64_t, reading->query.selected.size);
  for (;;) {
    bool has_row;
    struct pk_error *error = pk_roc_database_step(database, &has_row);
    if (!has_row)
      return in_row(reading, error);
    pk_roc_read_selected(&reading->query, database->statement, values);
    PK_TRY(give_row(reading, values));
  }
}

struct pk_error *pk_roc_read_table(struct pk_roc_database *database,
                                   const struct pk_roc_stored_table *stored, unsigned threads,
                                   const struct pk_roc_row_consumer *consumer) {
  PK_AUTO(reading) reading = {.query = {database, stored, consumer->names}, consumer, .number = 1};
  PK_TRY(pk_sql_in_table(database, stored, start_reading(&reading)));
  bool is_scanned;
  PK_TRY(pk_roc_scan_pages(&reading.query, threads, give_row, &reading, &is_scanned));
  return is_scanned ? NULL : run_query(&reading);
}

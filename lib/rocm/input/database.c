#include "database.h"

#include "hash.h"

#include <inttypes.h>
#include <sqlite3.h>

// For the inside of an identifier in double quotes, or of a string in single ones.
static void put_escaped(struct pk_buffer *out, struct pk_str text, char quote) {
  for (size_t i = 0; i < text.size; i++)
    pk_put_format(out, "%.*s%c", text.data[i] == quote, &quote, text.data[i]);
}

static void put_table(struct pk_buffer *out, struct pk_str name, struct pk_str suffix) {
  pk_put_format(out, " FROM \"%.*s", (int)name.size, name.data);
  put_escaped(out, suffix, '"');
  pk_put_format(out, "\"");
}

// A file that is damaged has shown that before this is asked, when its schema was read.
static bool has_column(struct pk_roc_database *database, struct pk_str table, struct pk_str suffix,
                       struct pk_str column) {
  PK_AUTO(pk_buffer) query = {0};
  pk_put_format(&query, "SELECT %.*s", (int)column.size, column.data);
  put_table(&query, table, suffix);
  struct pk_error *error = pk_roc_database_prepare(database, query.data);
  bool is_there = !error;
  pk_error_free(error);
  return is_there;
}

// See `query` in pk_roc_table.
static void put_query(struct pk_buffer *out, struct pk_roc_database *database, const char *query,
                      struct pk_str suffix) {
  for (struct pk_str rest = pk_str_of(query); rest.size;) {
    size_t plain = strcspn(rest.data, "~{");
    pk_put_format(out, "%.*s", (int)plain, rest.data);
    char mark = rest.data[plain];
    rest = pk_str_skip(rest, plain + (mark != 0));
    if (mark == '~') {
      put_escaped(out, suffix, '"');
    } else if (mark == '{') {
      struct pk_str table = pk_str_take_until(&rest, '.'), column = pk_str_take_until(&rest, '}');
      if (has_column(database, table, suffix, column))
        pk_put_format(out, "X.%.*s", (int)column.size, column.data);
      else
        pk_put_format(out, "NULL");
    }
  }
}

static struct pk_str column_text(sqlite3_stmt *statement, int column) {
  const char *text = (const char *)sqlite3_column_text(statement, column);
  return (struct pk_str){text ? text : "", (size_t)sqlite3_column_bytes(statement, column)};
}

static struct pk_error *read_value(sqlite3_stmt *statement, const struct pk_roc_field *field,
                                   struct pk_strpool *names, uint64_t *value) {
  int column = (int)field->column, stored = sqlite3_column_type(statement, column);
  if (stored == SQLITE_NULL && field->type != PK_TYPE_TIME) {
    *value = PK_ROC_NONE;
  } else if (field->type == PK_TYPE_TEXT) {
    *value = pk_strpool_intern(names, column_text(statement, column));
  } else if (field->type == PK_TYPE_REAL) {
    *value = pk_roc_real_to_slot(sqlite3_column_double(statement, column));
  } else {
    *value =
        stored == SQLITE_INTEGER ? (uint64_t)sqlite3_column_int64(statement, column) : PK_ROC_NONE;
    if (field->type == PK_TYPE_TIME && *value > INT64_MAX)
      return pk_error_new("the %s is not a whole number of nanoseconds",
                          field->slot == PK_ROLE_START ? "start" : "end");
  }
  return NULL;
}

static struct pk_error *read_row(sqlite3_stmt *statement, const struct pk_roc_plan *plan,
                                 struct pk_strpool *names) {
  uint64_t *row = plan->row.data;
  PK_FOR_EACH (field, plan->fields)
    PK_TRY(read_value(statement, field, names, &row[field->slot]));
  if (row[PK_ROLE_END] < row[PK_ROLE_START])
    return pk_error_new("the row ends at %" PRIu64 ", before it starts at %" PRIu64,
                        row[PK_ROLE_END], row[PK_ROLE_START]);
  return NULL;
}

struct listing {
  struct pk_roc_database *database;
  struct pk_strpool *names;
  struct pk_roc_stored_tables *tables;
  struct pk_str_vector suffixes, metadata; // of the tables of processes, and of versions
  bool is_known;
};

static void listing_cleanup(struct listing *listing) {
  pk_roc_database_close(listing->database);
  pk_str_vector_cleanup(&listing->suffixes);
  pk_str_vector_cleanup(&listing->metadata);
}

static struct pk_str suffix_after(const struct listing *listing, struct pk_str name,
                                  struct pk_str prefix) {
  return pk_strpool_get(listing->names,
                        pk_strpool_intern(listing->names, pk_str_skip(name, prefix.size)));
}

// A merged database has the tables of each process as they were. They are read one by one, which
// is faster than through the views that unite them.
static struct pk_error *find_suffixes(struct listing *listing) {
  const struct pk_str process = PK_STR("rocpd_info_process"), metadata = PK_STR("rocpd_metadata");
  PK_TRY(
      pk_roc_database_prepare(listing->database, "SELECT name, type = 'table' FROM sqlite_master"));
  for (;;) {
    bool has_row;
    PK_TRY(pk_roc_database_step(listing->database, &has_row));
    if (!has_row)
      break;
    struct pk_str name = column_text(listing->database->statement, 0);
    if (!sqlite3_column_int(listing->database->statement, 1))
      continue;
    if (pk_str_starts_with(name, process))
      PK_PUSH(listing->suffixes, suffix_after(listing, name, process));
    if (pk_str_starts_with(name, metadata))
      PK_PUSH(listing->metadata, suffix_after(listing, name, metadata));
  }
  if (!listing->suffixes.size)
    PK_PUSH(listing->suffixes, PK_STR(""));
  return NULL;
}

static struct pk_error *check_version(struct pk_roc_database *database, struct pk_str suffix) {
  PK_AUTO(pk_buffer) query = {0};
  put_query(&query, database,
            "SELECT value FROM \"rocpd_metadata~\" WHERE tag = 'schema_version' AND CAST(value AS "
            "TEXT) NOT IN ('3', '3.0') AND value NOT GLOB '3.0.*'",
            suffix);
  PK_TRY(pk_roc_database_prepare(database, query.data));
  bool is_unknown;
  PK_TRY(pk_roc_database_step(database, &is_unknown));
  if (!is_unknown)
    return NULL;
  struct pk_str version = column_text(database->statement, 0);
  return pk_error_new("this database has rocpd schema %.*s, and only 3 and 3.0.x are known; "
                      "`rocpd convert -f csv` makes files that can be read",
                      PK_EXCERPT(version));
}

static struct pk_error *find_rows(struct listing *listing, const char *table, struct pk_str suffix,
                                  bool *has_rows) {
  *has_rows = false;
  if (!has_column(listing->database, pk_str_of(table), suffix, PK_STR("1")))
    return NULL;
  listing->is_known = true;
  return pk_roc_database_step(listing->database, has_rows);
}

static struct pk_error *find_processes(struct listing *listing, struct pk_str suffix,
                                       struct pk_roc_stored_tables *processes) {
  bool has_row;
  PK_TRY(find_rows(listing, "rocpd_info_process", suffix, &has_row));
  PK_AUTO(pk_buffer) query = {0};
  put_query(&query, listing->database, pk_rocpd_process_query, suffix);
  if (has_row)
    PK_TRY(pk_roc_database_prepare(listing->database, query.data));
  while (has_row) {
    PK_TRY(pk_roc_database_step(listing->database, &has_row));
    if (!has_row)
      break;
    uint64_t values[3];
    for (size_t i = 0; i < PK_COUNT(values); i++)
      PK_TRY(read_value(listing->database->statement,
                        &(struct pk_roc_field){i, i, i < 2 ? PK_TYPE_TEXT : PK_TYPE_NUMBER},
                        listing->names, &values[i]));
    PK_PUSH(*processes,
            (struct pk_roc_stored_table){
                .suffix = suffix, .guid = values[0], .host = values[1], .pid = values[2]});
  }
  return NULL;
}

static struct pk_error *list_rocpd_tables(struct listing *listing, struct pk_str suffix) {
  PK_AUTO(pk_roc_stored_tables) processes = {0};
  PK_TRY(find_processes(listing, suffix, &processes));
  for (const struct pk_roc_table *table = pk_rocpd_tables; table->name; table++) {
    bool has_rows;
    PK_TRY(find_rows(listing, table->name, suffix, &has_rows));
    if (has_rows && !processes.size)
      return pk_error_new("table %s has rows, but rocpd_info_process has none; its writer may have "
                          "been interrupted",
                          table->name);
    for (size_t i = 0; has_rows && i < processes.size; i++) {
      PK_PUSH(*listing->tables, processes.data[i]);
      PK_LAST(*listing->tables).table = table;
      PK_LAST(*listing->tables).is_shared = processes.size > 1;
    }
  }
  return NULL;
}

static struct pk_error *list_rocprof_tables(struct listing *listing) {
  const struct pk_str none = PK_STR("");
  for (const struct pk_roc_table *table = pk_rocprof_tables; table->name; table++) {
    if (!has_column(listing->database, pk_str_of(table->name), none, PK_STR("BeginNs")))
      continue;
    bool has_rows, is_repeated = false;
    if (table->unless)
      PK_TRY(find_rows(listing, table->unless, none, &is_repeated));
    PK_TRY(find_rows(listing, table->name, none, &has_rows));
    if (has_rows && !is_repeated)
      PK_PUSH(*listing->tables, (struct pk_roc_stored_table){.table = table,
                                                             .suffix = none,
                                                             .guid = PK_ROC_NONE,
                                                             .host = PK_ROC_NONE,
                                                             .pid = PK_ROC_NONE});
  }
  return NULL;
}

static struct pk_error *list_tables(struct listing *listing) {
  PK_TRY(find_suffixes(listing));
  // The tables of rocmProfileData have the same prefix, and other columns.
  if (has_column(listing->database, PK_STR("rocpd_op"), PK_STR(""), PK_STR("1")))
    return NULL;
  PK_FOR_EACH (suffix, listing->metadata)
    PK_TRY(check_version(listing->database, *suffix));
  PK_FOR_EACH (suffix, listing->suffixes)
    PK_TRY(list_rocpd_tables(listing, *suffix));
  return list_rocprof_tables(listing);
}

struct pk_error *pk_roc_database_list(const struct pk_input *input, struct pk_strpool *names,
                                      struct pk_roc_stored_tables *tables) {
  PK_AUTO(listing) listing = {.names = names, .tables = tables};
  PK_TRY(pk_roc_database_open(input, &listing.database));
  PK_TRY(pk_error_within(list_tables(&listing), "%s", input->name));
  pk_input_report_loss(input);
  return listing.is_known
             ? NULL
             : pk_input_unrecognized(input, "this SQLite database has none of the tables of "
                                            "rocprofv3 or rocprof");
}

static struct pk_error *plan_columns(sqlite3_stmt *statement, enum pk_roc_content content,
                                     const struct pk_roc_row_consumer *consumer,
                                     struct pk_roc_plan *plan) {
  PK_AUTO(pk_csv_cells) titles = {0};
  for (int column = 0; column < sqlite3_column_count(statement); column++)
    PK_PUSH(titles, pk_str_of(sqlite3_column_name(statement, column)));
  PK_AUTO(pk_roc_schema) schema = {0};
  pk_roc_schema_read(&titles, &schema);
  schema.content = content;
  schema.columns[PK_ROLE_OPERATION] = pk_roc_find_column(&titles, "Operation");
  schema.columns[PK_ROLE_KIND] = PK_NO_COLUMN;
  schema.counter_columns.size = 0;
  PK_TRY(pk_roc_schema_check(&titles, &schema));
  *plan = pk_roc_plan(&titles, &schema, consumer);
  return NULL;
}

// Only the columns that the consumer wants are selected, which spares SQLite the joins behind the
// others.
static struct pk_error *start_query(struct pk_roc_database *database,
                                    const struct pk_roc_stored_table *stored,
                                    const struct pk_roc_row_consumer *consumer,
                                    struct pk_roc_plan *plan) {
  PK_AUTO(pk_buffer) all_columns = {0};
  put_query(&all_columns, database, stored->table->query, stored->suffix);
  PK_TRY(pk_roc_database_prepare(database, all_columns.data));
  PK_TRY(plan_columns(database->statement, stored->table->content, consumer, plan));
  PK_AUTO(pk_buffer) query = {0};
  pk_put(&query, "SELECT ");
  PK_FOR_EACH (field, plan->fields) {
    pk_put_char(&query, '"');
    put_escaped(&query, pk_str_of(sqlite3_column_name(database->statement, (int)field->column)),
                '"');
    pk_put(&query, "\", ");
    field->column = (size_t)(field - plan->fields.data);
  }
  pk_put_format(&query, "NULL FROM (%s)", all_columns.data);
  if (stored->is_shared && stored->guid == PK_ROC_NONE) {
    pk_put_format(&query, " WHERE owner IS NULL");
  } else if (stored->is_shared) {
    pk_put(&query, " WHERE owner = '");
    put_escaped(&query, pk_strpool_get(consumer->names, (uint32_t)stored->guid), '\'');
    pk_put_format(&query, "'");
  }
  plan->row.data[PK_ROLE_GUID] = stored->guid;
  plan->row.data[PK_ROLE_PID] = stored->pid;
  return pk_roc_database_prepare(database, query.data);
}

struct pk_error *pk_roc_database_read(struct pk_roc_database *database,
                                      const struct pk_roc_stored_table *stored,
                                      const struct pk_roc_row_consumer *consumer) {
  const char *table = stored->table->name;
  PK_AUTO(pk_roc_plan) plan = {0};
  PK_TRY(pk_error_within(start_query(database, stored, consumer, &plan), "%s: table %s",
                         database->name, table));
  for (uint64_t number = 1;; number++) {
    bool has_row;
    struct pk_error *error = pk_roc_database_step(database, &has_row);
    if (has_row)
      error = read_row(database->statement, &plan, consumer->names);
    if (error || !has_row)
      return pk_error_within(error, "%s: table %s, row %" PRIu64, database->name, table, number);
    PK_TRY(consumer->take(consumer->context, plan.row.data));
  }
}

struct pk_error *pk_roc_database_fingerprint(struct pk_roc_database *database,
                                             const struct pk_roc_stored_table *stored,
                                             uint64_t *fingerprint) {
  PK_AUTO(pk_buffer) query = {0};
  pk_put(&query, "SELECT count(*), total(id), total(1.0 * id * id)");
  put_table(&query, pk_str_of(stored->table->name), stored->suffix);
  bool has_row;
  struct pk_error *error = pk_roc_database_prepare(database, query.data);
  if (!error)
    error = pk_roc_database_step(database, &has_row);
  *fingerprint = 0;
  for (int column = 0; !error && column < sqlite3_column_count(database->statement); column++)
    *fingerprint = pk_roc_hash_pair(
        *fingerprint, pk_roc_real_to_slot(sqlite3_column_double(database->statement, column)));
  return pk_error_within(error, "%s: table %s", database->name, stored->table->name);
}

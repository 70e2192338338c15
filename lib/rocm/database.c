#include "tables.h"

#include "profkit/support/bytes.h"

#include <inttypes.h>
#include <sqlite3.h>
#include <sys/stat.h>

// A table may be a view, and so be any query: one that never ends, or that makes huge values.
enum { STEPS_PER_BYTE = 1000, STEPS_PER_CHECK = 100000, VALUE_LIMIT = 16 << 20 };

struct database {
  sqlite3 *handle;
  sqlite3_stmt *statement;
  struct pk_buffer bytes;
  uint64_t size, steps; // the size includes that of a write-ahead log
};

static void database_cleanup(struct database *database) {
  sqlite3_finalize(database->statement);
  sqlite3_close(database->handle);
  pk_buffer_cleanup(&database->bytes);
}

static struct pk_error *last_error(const struct database *database) {
  if (sqlite3_errcode(database->handle) == SQLITE_INTERRUPT)
    return pk_error_new("reading it takes SQLite more than %d steps for each byte of the file",
                        STEPS_PER_BYTE);
  if (sqlite3_errcode(database->handle) == SQLITE_TOOBIG)
    return pk_error_new("a value is longer than %d MB", VALUE_LIMIT >> 20);
  return pk_error_new("%s", sqlite3_errmsg(database->handle));
}

static uint64_t measure_log(const char *path) {
  PK_AUTO(pk_buffer) log = {0};
  pk_put_format(&log, "%s-wal", path);
  struct stat status;
  return stat(log.data, &status) == 0 ? (uint64_t)status.st_size : 0;
}

// Even a read-only connection makes files beside a database in WAL mode, unless it is immutable.
// That would miss rows that are still in a log, though.
static void put_uri(struct pk_buffer *uri, const char *path, bool has_log) {
  pk_put(uri, "file:");
  for (; *path; path++)
    pk_put_format(uri, "%%%02X", (unsigned char)*path);
  pk_put_format(uri, "%s", has_log ? "" : "?immutable=1");
}

static struct pk_error *open_copy(const struct pk_input *input, struct database *database) {
  enum { JOURNAL_MODE_OFFSET = 18 }; // two bytes; a database in memory cannot be in WAL mode
  PK_TRY(pk_input_read_all(input, &database->bytes));
  if (input->size >= JOURNAL_MODE_OFFSET + 2)
    memset(database->bytes.data + JOURNAL_MODE_OFFSET, 1, 2);
  sqlite3_int64 size = (sqlite3_int64)input->size;
  if (sqlite3_open(":memory:", &database->handle) != SQLITE_OK ||
      sqlite3_deserialize(database->handle, "main", (unsigned char *)database->bytes.data, size,
                          size, SQLITE_DESERIALIZE_READONLY) != SQLITE_OK)
    return last_error(database);
  return NULL;
}

static struct pk_error *open_file(const struct pk_input *input, struct database *database) {
  uint64_t log_size = measure_log(input->name);
  database->size += log_size;
  PK_AUTO(pk_buffer) uri = {0};
  put_uri(&uri, input->name, log_size);
  int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
  return sqlite3_open_v2(uri.data, &database->handle, flags, NULL) == SQLITE_OK
             ? NULL
             : last_error(database);
}

static int is_over_budget(void *context) {
  struct database *database = context;
  database->steps += STEPS_PER_CHECK;
  return database->steps / STEPS_PER_BYTE > database->size;
}

// SQLite would fill up a last page that is cut short with zeros.
static bool has_whole_pages(const struct pk_input *input) {
  enum { PAGE_SIZE_OFFSET = 16, SMALLEST_PAGE = 512, LARGEST_PAGE = 1 << 16 };
  if (input->size < SMALLEST_PAGE)
    return false;
  unsigned stored = pk_load16(input->head.data + PAGE_SIZE_OFFSET, true);
  return input->size % (stored < SMALLEST_PAGE ? LARGEST_PAGE : stored) == 0;
}

static struct pk_error *open_database(const struct pk_input *input, struct database *database) {
  if (!has_whole_pages(input))
    return pk_error_new("the database is cut short in the middle of a page");
  database->size = input->size;
  bool has_path = !input->spool && strcmp(input->name, "<stdin>") != 0;
  PK_TRY((has_path ? open_file : open_copy)(input, database));
  sqlite3_limit(database->handle, SQLITE_LIMIT_LENGTH, VALUE_LIMIT);
  sqlite3_progress_handler(database->handle, STEPS_PER_CHECK, is_over_budget, database);
  return NULL;
}

static struct pk_error *prepare(struct database *database, const char *query) {
  sqlite3_finalize(database->statement);
  return sqlite3_prepare_v2(database->handle, query, -1, &database->statement, NULL) == SQLITE_OK
             ? NULL
             : last_error(database);
}

static struct pk_error *step(struct database *database, bool *has_row) {
  int status = sqlite3_step(database->statement);
  *has_row = status == SQLITE_ROW;
  return *has_row || status == SQLITE_DONE ? NULL : last_error(database);
}

static struct pk_error *probe(struct database *database, const char *table, bool *exists,
                              bool *has_rows) {
  PK_AUTO(pk_buffer) query = {0};
  pk_put_format(&query, "SELECT 1 FROM sqlite_master WHERE name = '%s' COLLATE NOCASE", table);
  PK_TRY(prepare(database, query.data));
  PK_TRY(step(database, exists));
  *has_rows = false;
  if (!*exists)
    return NULL;
  query.size = 0;
  pk_put_format(&query, "SELECT 1 FROM %s", table);
  PK_TRY(prepare(database, query.data));
  return step(database, has_rows);
}

static struct pk_error *list_tables(const struct pk_input *input, struct pk_roc_tables *tables,
                                    bool *is_known) {
  PK_AUTO(database) database = {0};
  PK_TRY(open_database(input, &database));
  for (const struct pk_roc_table *table = pk_roc_known_tables; table->name; table++) {
    bool exists, has_rows, is_repeated = false;
    if (table->unless)
      PK_TRY(probe(&database, table->unless, &exists, &is_repeated));
    PK_TRY(probe(&database, table->name, &exists, &has_rows));
    *is_known |= exists;
    if (has_rows && !is_repeated)
      PK_PUSH(*tables, table);
  }
  return NULL;
}

struct pk_error *pk_roc_database_list(const struct pk_input *input, struct pk_roc_tables *tables) {
  bool is_known = false;
  PK_TRY(pk_error_within(list_tables(input, tables, &is_known), "%s", input->name));
  pk_input_report_loss(input);
  return is_known ? NULL
                  : pk_input_unrecognized(input, "this SQLite database has none of the tables of "
                                                 "rocprofv3 or rocprof");
}

static struct pk_error *read_value(sqlite3_stmt *statement, const struct pk_roc_field *field,
                                   struct pk_strpool *names, uint64_t *value) {
  int column = (int)field->column, stored = sqlite3_column_type(statement, column);
  if (stored == SQLITE_NULL && field->type != PK_TYPE_TIME) {
    *value = PK_ROC_NONE;
  } else if (field->type == PK_TYPE_TEXT) {
    const char *text = (const char *)sqlite3_column_text(statement, column);
    size_t size = (size_t)sqlite3_column_bytes(statement, column);
    *value = pk_strpool_intern(names, (struct pk_str){text ? text : "", size});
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

static struct pk_error *start_query(const struct pk_input *input, const struct pk_roc_table *table,
                                    const struct pk_roc_row_consumer *consumer,
                                    struct database *database, struct pk_roc_plan *plan) {
  PK_TRY(open_database(input, database));
  PK_TRY(prepare(database, table->query));
  PK_AUTO(pk_csv_cells) titles = {0};
  for (int column = 0; column < sqlite3_column_count(database->statement); column++)
    PK_PUSH(titles, pk_str_of(sqlite3_column_name(database->statement, column)));
  PK_AUTO(pk_roc_schema) schema = {0};
  pk_roc_schema_read(&titles, &schema);
  schema.content = table->content;
  schema.columns[PK_ROLE_OPERATION] = pk_roc_find_column(&titles, "Operation");
  schema.counter_columns.size = 0;
  PK_TRY(pk_roc_schema_check(&titles, &schema));
  *plan = pk_roc_plan(&titles, &schema, consumer);
  return NULL;
}

struct pk_error *pk_roc_database_read(const struct pk_input *input,
                                      const struct pk_roc_table *table,
                                      const struct pk_roc_row_consumer *consumer) {
  PK_AUTO(database) database = {0};
  PK_AUTO(pk_roc_plan) plan = {0};
  PK_TRY(pk_error_within(start_query(input, table, consumer, &database, &plan), "%s: table %s",
                         input->name, table->name));
  for (uint64_t number = 1;; number++) {
    bool has_row;
    struct pk_error *error = step(&database, &has_row);
    if (has_row)
      error = read_row(database.statement, &plan, consumer->names);
    if (error || !has_row)
      return pk_error_within(error, "%s: table %s, row %" PRIu64, input->name, table->name, number);
    PK_TRY(consumer->take(consumer->context, plan.row.data));
  }
}

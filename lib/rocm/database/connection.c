#include "connection.h"

#include "btree.h"
#include "input_vfs.h"
#include "profkit/support/base/bytes.h"
#include "profkit/support/io/file.h"
#include "profkit/support/io/output.h"
#include "shared_tables.h"
#include "table_storage.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

// A table may be a view, and so be any query: one that never ends, or that makes huge values.
enum { STEPS_PER_BYTE = 1000, STEPS_PER_CHECK = 100000, VALUE_LIMIT = 16 << 20 };

void pk_roc_database_close(struct pk_roc_database *database) {
  if (!database)
    return;
  sqlite3_finalize(database->statement);
  sqlite3_close(database->handle);
  pk_input_vfs_free(database->vfs);
  pk_table_catalog_free(database->catalog);
  pk_shared_tables_free(database->shared);
  free(database);
}

static struct pk_error *last_error(const struct pk_roc_database *database) {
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

// A writer that commits deletes its rollback journal, empties it, or zeroes its first bytes.
static bool has_hot_journal(const char *path) {
  PK_AUTO(pk_buffer) journal = {0};
  pk_put_format(&journal, "%s-journal", path);
  int fd = open(journal.data, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0)
    return false;
  char first = 0;
  pk_error_free(pk_file_read_at(fd, 0, &first, 1));
  close(fd);
  return first;
}

// The header's count of pages changes only on a commit. It holds if two counters agree.
static struct pk_error *check_committed(const struct pk_input *input) {
  enum { CHANGE_COUNTER_OFFSET = 24, PAGE_COUNT_OFFSET = 28, VALID_FOR_OFFSET = 92 };
  const char *header = input->head.data;
  uint64_t pages = pk_load32(header + PAGE_COUNT_OFFSET, true);
  if (pages && memcmp(header + CHANGE_COUNTER_OFFSET, header + VALID_FOR_OFFSET, 4) == 0 &&
      pages * pk_sqlite_page_size(input) < input->size)
    return pk_error_new(
        "its writer was interrupted or is still at work, and the journal that would "
        "undo that is missing; record again, or give the original file");
  return NULL;
}

// Even a read-only connection makes files beside a database in WAL mode, unless it is immutable.
// That would miss rows that are still in a log, though.
static void put_uri(struct pk_buffer *uri, const char *path, bool has_log) {
  pk_put(uri, "file:");
  for (; *path; path++)
    pk_put_format(uri, "%%%02X", (unsigned char)*path);
  pk_put_format(uri, "%s", has_log ? "" : "?immutable=1");
}

static struct pk_error *open_uri(struct pk_roc_database *database, const char *uri) {
  int flags = SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
  const char *vfs = database->vfs ? database->vfs->zName : NULL;
  return sqlite3_open_v2(uri, &database->handle, flags, vfs) == SQLITE_OK ? NULL
                                                                          : last_error(database);
}

static struct pk_error *open_unnamed(const struct pk_input *input,
                                     struct pk_roc_database *database) {
  PK_TRY(check_committed(input));
  database->vfs = pk_input_vfs_new(input);
  return database->vfs ? open_uri(database, "file:/input?immutable=1") : last_error(database);
}

// SQLite keeps its log and journal beside the target of a symbolic link.
static struct pk_error *open_file(const struct pk_input *input, struct pk_roc_database *database) {
  PK_AUTO_FREE char *path = realpath(input->name, NULL);
  if (!path)
    return open_unnamed(input, database);
  if (has_hot_journal(path))
    return pk_error_new("its writer was interrupted or is still at work; once that has ended, "
                        "`sqlite3 FILE .tables` undoes the unfinished part with the -journal file");
  uint64_t log_size = measure_log(path);
  if (!log_size)
    PK_TRY(check_committed(input));
  database->size += log_size;
  database->has_log = log_size;
  PK_AUTO(pk_buffer) uri = {0};
  put_uri(&uri, path, log_size);
  return open_uri(database, uri.data);
}

static const char *const log_suffixes[] = {"-wal", "-shm", "-journal"};

struct pk_error *pk_roc_database_check_output(const char *path, const char *output) {
  PK_AUTO_FREE char *resolved = output ? realpath(path, NULL) : NULL;
  for (size_t i = 0; resolved && i < PK_COUNT(log_suffixes); i++) {
    PK_AUTO(pk_buffer) log = {0};
    pk_put_format(&log, "%s%s", resolved, log_suffixes[i]);
    PK_TRY(pk_output_check_spares(output, log.data));
  }
  return NULL;
}

bool pk_roc_names_database_log(const char *path) {
  for (size_t i = 0; i < PK_COUNT(log_suffixes); i++) {
    struct pk_str name = pk_str_of(path);
    if (pk_str_drop_suffix(&name, log_suffixes[i]) &&
        (pk_str_ends_with(name, ".db") || pk_str_ends_with(name, ".rpd")))
      return true;
  }
  return false;
}

static int is_over_budget(void *context) {
  struct pk_roc_database *database = context;
  database->steps += STEPS_PER_CHECK;
  return database->steps / STEPS_PER_BYTE > database->size;
}

static struct pk_error *open_database(const struct pk_input *input,
                                      struct pk_roc_database *database) {
  // SQLite would fill up a last page that is cut short with zeros.
  if (input->size < PK_SQLITE_SMALLEST_PAGE || input->size % pk_sqlite_page_size(input))
    return pk_error_new("the database is cut short in the middle of a page");
  database->size = input->size;
  bool has_path = !input->spool && strcmp(input->name, "<stdin>") != 0;
  PK_TRY((has_path ? open_file : open_unnamed)(input, database));
  sqlite3_limit(database->handle, SQLITE_LIMIT_LENGTH, VALUE_LIMIT);
  sqlite3_progress_handler(database->handle, STEPS_PER_CHECK, is_over_budget, database);
  return NULL;
}

struct pk_error *pk_roc_database_open(const struct pk_input *input,
                                      struct pk_roc_database **database) {
  *database = PK_NEW(struct pk_roc_database, 1);
  (*database)->input = input;
  return pk_error_within(open_database(input, *database), "%s", input->name);
}

struct pk_error *pk_roc_statement_prepare(struct pk_roc_database *database, const char *query,
                                          sqlite3_stmt **statement) {
  return sqlite3_prepare_v2(database->handle, query, -1, statement, NULL) == SQLITE_OK
             ? NULL
             : last_error(database);
}

static struct pk_error *step(const struct pk_roc_database *database, sqlite3_stmt *statement,
                             bool *has_row) {
  int status = sqlite3_step(statement);
  *has_row = status == SQLITE_ROW;
  return *has_row || status == SQLITE_DONE ? NULL : last_error(database);
}

struct pk_error *pk_roc_statement_seek(struct pk_roc_database *database, sqlite3_stmt *statement,
                                       uint64_t id, bool *has_row) {
  sqlite3_reset(statement);
  sqlite3_bind_int64(statement, 1, (sqlite3_int64)id);
  return step(database, statement, has_row);
}

struct pk_error *pk_roc_database_prepare(struct pk_roc_database *database, const char *query) {
  sqlite3_finalize(database->statement);
  database->steps = 0;
  return pk_roc_statement_prepare(database, query, &database->statement);
}

struct pk_error *pk_roc_database_step(struct pk_roc_database *database, bool *has_row) {
  return step(database, database->statement, has_row);
}

struct pk_error *pk_roc_database_run(struct pk_roc_database *database, const char *statements) {
  sqlite3_reset(database->statement);
  return sqlite3_exec(database->handle, statements, NULL, NULL, NULL) == SQLITE_OK
             ? NULL
             : last_error(database);
}

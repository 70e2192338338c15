#include "database.h"

#include "../input/hash.h"
#include "pmc_events.h"
#include "shared_tables.h"

#include <sqlite3.h>

static bool has_column(struct pk_roc_database *database, const char *table, struct pk_str suffix,
                       const char *column) {
  PK_AUTO(pk_buffer) query = {0};
  pk_put_format(&query, "SELECT %s FROM ", column);
  pk_sql_put_table(&query, table, suffix);
  return pk_sql_is_valid(database, query.data);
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
    struct pk_str name = pk_sql_text(listing->database->statement, 0);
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

struct known_versions {
  const char *format;
  const char *test; // of `value`
  const char *advice;
};

static const struct known_versions rocpd_versions = {
    "rocpd", "CAST(value AS TEXT) IN ('3', '3.0') OR value GLOB '3.0.*'",
    "only 3 and 3.0.x are known; `rocpd convert -f csv` makes files that can be read"};
static const struct known_versions rpd_versions = {
    "rocmProfileData", "CAST(value AS TEXT) IN ('2', '3')", "only 2 and 3 are known"};

static struct pk_error *check_version(struct pk_roc_database *database, struct pk_str suffix,
                                      const struct known_versions *known) {
  PK_AUTO(pk_buffer) query = {0};
  pk_put(&query, "SELECT value FROM ");
  pk_sql_put_table(&query, "rocpd_metadata", suffix);
  pk_put_format(&query, " WHERE tag = 'schema_version' AND NOT (%s)", known->test);
  PK_TRY(pk_roc_database_prepare(database, query.data));
  bool is_unknown;
  PK_TRY(pk_roc_database_step(database, &is_unknown));
  if (!is_unknown)
    return NULL;
  struct pk_str version = pk_sql_text(database->statement, 0);
  return pk_error_new("this database has %s schema %.*s, and %s", known->format,
                      PK_EXCERPT(version), known->advice);
}

static struct pk_error *find_rows(struct listing *listing, const char *table, struct pk_str suffix,
                                  bool *has_rows) {
  *has_rows = false;
  if (!has_column(listing->database, table, suffix, "1"))
    return NULL;
  listing->is_known = true;
  return pk_roc_database_step(listing->database, has_rows);
}

static struct pk_error *find_processes(struct listing *listing, struct pk_str suffix,
                                       struct pk_roc_stored_tables *processes) {
  bool has_row;
  PK_TRY(find_rows(listing, "rocpd_info_process", suffix, &has_row));
  PK_AUTO(pk_buffer) query = {0};
  pk_put(&query, "SELECT X.guid, N.hostname, min(X.pid) FROM ");
  pk_sql_put_table(&query, "rocpd_info_process", suffix);
  pk_put(&query, " X LEFT JOIN ");
  pk_sql_put_table(&query, "rocpd_info_node", suffix);
  pk_put_format(&query, " N ON N.guid = X.guid GROUP BY X.guid");
  if (has_row)
    PK_TRY(pk_roc_database_prepare(listing->database, query.data));
  while (has_row) {
    PK_TRY(pk_roc_database_step(listing->database, &has_row));
    if (!has_row)
      break;
    sqlite3_stmt *row = listing->database->statement;
    PK_PUSH(*processes,
            (struct pk_roc_stored_table){.suffix = suffix,
                                         .guid = pk_sql_slot(row, 0, PK_TYPE_TEXT, listing->names),
                                         .host = pk_sql_slot(row, 1, PK_TYPE_TEXT, listing->names),
                                         .pid = pk_sql_slot(row, 2, PK_TYPE_NUMBER, NULL)});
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

static void add_unowned_table(struct listing *listing, const struct pk_roc_table *table,
                              uint64_t pid) {
  PK_PUSH(*listing->tables, (struct pk_roc_stored_table){.table = table,
                                                         .suffix = PK_STR(""),
                                                         .guid = PK_ROC_NONE,
                                                         .host = PK_ROC_NONE,
                                                         .pid = pid});
}

static struct pk_error *list_rocprof_tables(struct listing *listing) {
  const struct pk_str none = PK_STR("");
  for (const struct pk_roc_table *table = pk_rocprof_tables; table->name; table++) {
    if (!has_column(listing->database, table->name, none, "BeginNs"))
      continue;
    bool has_rows, is_repeated = false;
    if (table->unless)
      PK_TRY(find_rows(listing, table->unless, none, &is_repeated));
    PK_TRY(find_rows(listing, table->name, none, &has_rows));
    if (has_rows && !is_repeated)
      add_unowned_table(listing, table, PK_ROC_NONE);
  }
  return NULL;
}

// An operation goes to the process of the first call if nothing on its GPU has a call.
static struct pk_error *list_rpd_tables(struct listing *listing) {
  struct pk_roc_database *database = listing->database;
  bool has_rows;
  PK_TRY(pk_roc_database_prepare(database, "SELECT pid FROM rocpd_api"));
  PK_TRY(pk_roc_database_step(database, &has_rows));
  uint64_t pid = has_rows ? pk_sql_slot(database->statement, 0, PK_TYPE_NUMBER, NULL) : PK_ROC_NONE;
  for (const struct pk_roc_table *table = pk_rpd_tables; table->name; table++) {
    PK_TRY(find_rows(listing, table->name, PK_STR(""), &has_rows));
    if (has_rows)
      add_unowned_table(listing, table, pid);
  }
  return NULL;
}

static struct pk_error *list_tables(struct listing *listing) {
  PK_TRY(find_suffixes(listing));
  // The tables of rocmProfileData have the prefix of rocpd's, and may have its schema's number.
  bool is_rpd = has_column(listing->database, "rocpd_op", PK_STR(""), "1");
  PK_FOR_EACH (suffix, listing->metadata)
    PK_TRY(check_version(listing->database, *suffix, is_rpd ? &rpd_versions : &rocpd_versions));
  if (is_rpd)
    return list_rpd_tables(listing);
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
                                            "rocprofv3, rocprof or rocmProfileData");
}

struct pk_error *pk_roc_database_read(struct pk_roc_database *database,
                                      const struct pk_roc_stored_table *stored, unsigned threads,
                                      const struct pk_roc_row_consumer *consumer) {
  database->backward_rows = 0;
  bool has_counters = stored->table->content == PK_HOLDS_COUNTERS;
  return (has_counters ? pk_roc_read_pmc_events : pk_roc_read_table)(database, stored, threads,
                                                                     consumer);
}

static struct pk_error *take_fingerprint(struct pk_roc_database *database,
                                         const struct pk_roc_stored_table *stored,
                                         struct pk_strpool *names, uint64_t *fingerprint) {
  const struct pk_roc_table_query owned = {database, stored, names};
  PK_TRY(pk_roc_prepare_shared_table(&owned, stored->table->name));
  PK_AUTO(pk_buffer) query = {0};
  pk_put(&query, "SELECT count(*), total(id), total(1.0 * id * id) FROM ");
  pk_sql_put_table(&query, stored->table->name, stored->suffix);
  pk_put_format(&query, " X WHERE 1");
  pk_roc_put_owner_test(&query, &owned, stored->table->name, 'X', NULL);
  bool has_row;
  PK_TRY(pk_roc_database_prepare(database, query.data));
  PK_TRY(pk_roc_database_step(database, &has_row));
  *fingerprint = 0;
  for (int column = 0; column < sqlite3_column_count(database->statement); column++)
    *fingerprint = pk_roc_hash_pair(
        *fingerprint, pk_roc_real_to_slot(sqlite3_column_double(database->statement, column)));
  return NULL;
}

struct pk_error *pk_roc_database_fingerprint(struct pk_roc_database *database,
                                             const struct pk_roc_stored_table *stored,
                                             struct pk_strpool *names, uint64_t *fingerprint) {
  return pk_sql_in_table(database, stored, take_fingerprint(database, stored, names, fingerprint));
}

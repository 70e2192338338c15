#include "page_scan.h"

#include "btree.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/io/pipeline.h"
#include "shared_tables.h"
#include "table_storage.h"

#include <sqlite3.h>

enum { CHUNK_SIZE = 1 << 19, USEFUL_THREADS = 8, TABLE_LIMIT = 1 + PK_ROC_JOIN_LIMIT };

// The table itself, or one that is joined to it.
struct table {
  char alias;
  const struct pk_table_storage *storage;
  struct pk_btree tree;
  PK_VECTOR(struct pk_btree_field) fields;
  uint32_t key_slot; // has the key of the first table's row, and the id of a joined one
  struct pk_roc_stretch stretch;
};

// A row of slots has the selected values, then the id for each table, and last whether the row is
// left to SQLite.
struct scan {
  const struct pk_roc_table_query *query;
  pk_roc_values_taker *take;
  void *context;
  struct table tables[TABLE_LIMIT];
  size_t table_count, width, leaves_per_chunk;
  struct pk_id_vector selected_ids; // the slots that are the first table's id
  sqlite3_stmt *row_statement;
  struct pk_progress progress;
};

struct chunk {
  struct pk_btree_cursor cursors[TABLE_LIMIT];
  struct pk_u64_vector slots;
  size_t leaves;
};

static void scan_cleanup(struct scan *scan) {
  for (size_t i = 0; i < scan->table_count; i++) {
    pk_btree_cleanup(&scan->tables[i].tree);
    free(scan->tables[i].fields.data);
  }
  pk_id_vector_cleanup(&scan->selected_ids);
  sqlite3_finalize(scan->row_statement);
  pk_progress_cleanup(&scan->progress);
}

static void release_chunk(void *scratch) {
  struct chunk *chunk = scratch;
  for (size_t i = 0; i < TABLE_LIMIT; i++)
    pk_btree_cursor_cleanup(&chunk->cursors[i]);
  pk_u64_vector_cleanup(&chunk->slots);
}

static void insert_field(struct table *table, struct pk_btree_field field) {
  PK_PUSH(table->fields, field);
  struct pk_btree_field *at = &PK_LAST(table->fields);
  for (; at > table->fields.data && at[-1].column > field.column; at--)
    *at = at[-1];
  *at = field;
}

// Returns whether the source is a plain column, such as X.start, of a table that has been added.
static bool try_to_add_field(struct scan *scan, struct pk_roc_selected selected, uint32_t slot) {
  struct table *table = scan->tables, *end = table + scan->table_count;
  while (table < end && (selected.source[0] != table->alias || selected.source[1] != '.'))
    table++;
  uint32_t column;
  if (table == end || selected.type == PK_TYPE_TEXT ||
      !pk_find_stored_column(table->storage, selected.source + 2, &column))
    return false;
  if (column != PK_KEY_COLUMN)
    insert_field(table, (struct pk_btree_field){column, slot, selected.type == PK_TYPE_REAL});
  else
    PK_PUSH(scan->selected_ids, slot);
  return column != PK_KEY_COLUMN || table == scan->tables;
}

static struct pk_error *add_table(struct scan *scan, const struct pk_roc_table_join *join,
                                  bool *can_scan_pages) {
  const struct pk_roc_table_query *query = scan->query;
  struct table table = {.alias = join->alias,
                        .key_slot = (uint32_t)(query->selected.size + scan->table_count),
                        .stretch = {INT64_MIN, INT64_MAX}};
  if (!join->setup && !join->key)
    PK_TRY(
        pk_find_stored_table(query->database, join->table, query->stored->suffix, &table.storage));
  PK_TRY(pk_roc_prepare_shared_table(query, join->table));
  *can_scan_pages =
      table.storage &&
      (query->stored->is_shared ? pk_roc_find_stretch(query, join->table, &table.stretch)
                                : table.storage->is_keyed_by_id) &&
      (!join->on || try_to_add_field(scan, (struct pk_roc_selected){join->on}, table.key_slot));
  scan->tables[scan->table_count++] = table;
  return NULL;
}

static struct pk_error *plan(struct scan *scan, bool *can_scan_pages) {
  const struct pk_roc_table_query *query = scan->query;
  const struct pk_roc_table *table = query->stored->table;
  *can_scan_pages = !query->database->has_log;
  if (*can_scan_pages)
    PK_TRY(add_table(scan, &(struct pk_roc_table_join){'X', table->name}, can_scan_pages));
  for (unsigned joins = pk_roc_needed_joins(query); joins && *can_scan_pages; joins &= joins - 1)
    PK_TRY(add_table(scan, &table->joins[__builtin_ctz(joins)], can_scan_pages));
  for (uint32_t slot = 0; slot < query->selected.size && *can_scan_pages; slot++)
    *can_scan_pages = try_to_add_field(scan, query->selected.data[slot], slot);
  scan->width = query->selected.size + scan->table_count + 1;
  return NULL;
}

static bool owns(const struct table *table, int64_t key) {
  return key >= table->stretch.first && key <= table->stretch.last;
}

static struct pk_error *read_row(const struct scan *scan, struct chunk *chunk, uint32_t index) {
  const struct table *table = scan->tables;
  struct pk_btree_row row;
  PK_TRY(pk_btree_row_at(&table->tree, &chunk->cursors[0], index, &row));
  if (!owns(table, row.key))
    return NULL;
  uint64_t *slots = chunk->slots.data + chunk->slots.size;
  chunk->slots.size += scan->width;
  slots[table->key_slot] = (uint64_t)row.key;
  PK_FOR_EACH (slot, scan->selected_ids)
    slots[*slot] = (uint64_t)row.key;
  bool is_read = pk_btree_read_numbers(row, table->fields.data, table->fields.size, slots);
  for (size_t i = 1; i < scan->table_count && is_read; i++) {
    table = &scan->tables[i];
    row.record = NULL;
    int64_t key = (int64_t)(slots[table->key_slot] + (uint64_t)table->stretch.shift);
    if (slots[table->key_slot] != PK_ROC_NONE && owns(table, key))
      PK_TRY(pk_btree_seek(&table->tree, &chunk->cursors[i], key, &row));
    if (row.record)
      is_read = pk_btree_read_numbers(row, table->fields.data, table->fields.size, slots);
    else
      PK_FOR_EACH (field, table->fields)
        slots[field->slot] = PK_ROC_NONE;
  }
  slots[scan->width - 1] = !is_read;
  return NULL;
}

static struct pk_error *read_chunk(void *context, struct pk_job *job) {
  const struct scan *scan = context;
  struct chunk *chunk = job->scratch;
  const struct pk_btree *tree = &scan->tables[0].tree;
  size_t first = job->index * scan->leaves_per_chunk;
  chunk->leaves = PK_MIN(scan->leaves_per_chunk, tree->leaves.size - first);
  chunk->slots.size = 0;
  for (size_t leaf = first; leaf < first + chunk->leaves; leaf++) {
    PK_TRY(pk_btree_enter(tree, &chunk->cursors[0], leaf, first + chunk->leaves));
    PK_RESERVE(chunk->slots, chunk->cursors[0].rows * scan->width);
    for (uint32_t index = 0; index < chunk->cursors[0].rows; index++)
      PK_TRY(read_row(scan, chunk, index));
  }
  return NULL;
}

static struct pk_error *in_table(const struct scan *scan, struct pk_error *error) {
  return pk_sql_in_table(scan->query->database, scan->query->stored, error);
}

static struct pk_error *decode(void *context, struct pk_job *job) {
  return in_table(context, read_chunk(context, job));
}

static struct pk_error *ask_sqlite(struct scan *scan, uint64_t *slots) {
  struct pk_roc_database *database = scan->query->database;
  if (!scan->row_statement) {
    PK_AUTO(pk_buffer) sql = {0};
    pk_roc_put_query(&sql, scan->query);
    pk_put_format(&sql, " AND X.%s = ?1", scan->query->stored->is_shared ? "_rowid_" : "id");
    PK_TRY(pk_roc_statement_prepare(database, sql.data, &scan->row_statement));
  }
  bool has_row;
  PK_TRY(pk_roc_statement_seek(database, scan->row_statement, slots[scan->tables[0].key_slot],
                               &has_row));
  if (!has_row)
    return pk_sqlite_malformed();
  pk_roc_read_selected(scan->query, scan->row_statement, slots);
  return NULL;
}

static struct pk_error *hand_over(void *context, struct pk_job *job) {
  struct scan *scan = context;
  struct chunk *chunk = job->scratch;
  for (size_t at = 0; at < chunk->slots.size; at += scan->width) {
    uint64_t *slots = chunk->slots.data + at;
    if (PK_UNLIKELY(slots[scan->width - 1]))
      PK_TRY(in_table(scan, ask_sqlite(scan, slots)));
    PK_TRY(scan->take(scan->context, slots));
  }
  pk_progress_advance(&scan->progress, chunk->leaves * scan->tables[0].tree.page_size);
  return NULL;
}

struct pk_error *pk_roc_scan_pages(const struct pk_roc_table_query *query, unsigned threads,
                                   pk_roc_values_taker *take, void *context, bool *can_scan_pages) {
  PK_AUTO(scan) scan = {.query = query, .take = take, .context = context};
  PK_TRY(in_table(&scan, plan(&scan, can_scan_pages)));
  if (!*can_scan_pages)
    return NULL;
  for (struct table *table = scan.tables; table < scan.tables + scan.table_count; table++)
    PK_TRY(in_table(&scan,
                    pk_btree_open(&table->tree, query->database->input, table->storage->root_page,
                                  table->stretch.first, table->stretch.last)));
  const struct pk_btree *tree = &scan.tables[0].tree;
  scan.leaves_per_chunk = CHUNK_SIZE / pk_sqlite_page_size(query->database->input);
  scan.progress = pk_progress_start("reading", tree->leaves.size * tree->page_size);
  return pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{decode, PK_IN_PARALLEL}, {hand_over, PK_IN_ORDER}},
      .context = &scan,
      .job_count = (tree->leaves.size + scan.leaves_per_chunk - 1) / scan.leaves_per_chunk,
      .scratch_size = sizeof(struct chunk),
      .release_scratch = release_chunk,
      .threads = threads,
      .useful_threads = USEFUL_THREADS,
  });
}

#include "sources.h"

#include "profkit/support/diagnostics.h"
#include "profkit/support/folder.h"
#include "profkit/support/sort.h"
#include "scan.h"

#include <limits.h>

enum { KEPT_LIMIT = 16 }; // unpacked files; each holds memory and a descriptor

struct search {
  struct pk_roc_sources *sources;
  const char *operand;
  struct pk_strpool *seen; // paths, with links resolved
  size_t kept;
  const char *statistics; // the path of a file that holds some
  struct pk_error *error;
};

static struct pk_error *decode_unless_database(struct pk_input *input) {
  return pk_roc_is_database(pk_buffer_str(&input->head)) ? NULL : pk_input_decode_text(input);
}

static bool can_reopen(const struct pk_roc_file *file, const struct pk_input *input) {
  return input->is_file && strcmp(file->path, "-") != 0;
}

// SQLite reads a file by its name, and takes a part that has gone for damage or for zeros.
static struct pk_error *check_database(const struct pk_roc_file *file, const struct pk_input *input,
                                       struct pk_error *error) {
  if (input->spool || !can_reopen(file, input))
    return error;
  PK_AUTO(pk_input) *again = NULL;
  struct pk_error *change = pk_input_reopen(file->path, false, &file->stamp, &again);
  if (!change)
    return error;
  pk_error_free(error);
  return change;
}

static struct pk_error *note_first_row(void *context, const uint64_t *row) {
  struct pk_roc_source *source = context;
  source->first_pid = row[PK_ROLE_PID];
  source->first_thread = row[PK_ROLE_THREAD];
  source->first_domain = row[PK_ROLE_DOMAIN];

  return NULL;
}

static struct pk_roc_source new_source(struct pk_roc_file *file, enum pk_roc_content content) {
  struct pk_roc_source source = {.file = file, .content = content, .is_timed = true};
  source.first_pid = source.first_thread = source.first_domain = PK_ROC_NONE;
  return source;
}

static struct pk_error *add_csv(struct search *search, struct pk_roc_file *file) {
  PK_AUTO(pk_roc_layout) layout = {0};
  PK_TRY(pk_roc_layout_read(file->input, &layout));
  if (layout.schema.content == PK_HOLDS_STATISTICS) {
    search->statistics = file->path;
    return NULL;
  }
  if (layout.has_short_rows)
    pk_warn("%s: the rows lack the header's columns sig and obj, and are read without them",
            file->path);
  struct pk_roc_source source = new_source(file, layout.schema.content);
  source.is_timed = layout.schema.columns[PK_ROLE_START] != PK_NO_COLUMN;
  source.has_counter_columns = layout.schema.counter_columns.size;
  source.has_kernel_names = pk_roc_find_column(&layout.header, "Kernel_Name") != PK_NO_COLUMN;
  uint64_t roles = PK_ROLE_BIT(PK_ROLE_PID) | PK_ROLE_BIT(PK_ROLE_THREAD) |
                   PK_ROLE_BIT(PK_ROLE_DOMAIN) | PK_ROLE_BIT(PK_ROLE_NAME);
  struct pk_roc_row_consumer consumer = {search->sources->names, roles, note_first_row, &source};
  PK_TRY(pk_roc_peek_row(file->input, &layout, &consumer));
  PK_PUSH(search->sources->all, source);
  return NULL;
}

static struct pk_error *add_database(struct search *search, struct pk_roc_file *file) {
  PK_AUTO_FREE struct pk_roc_tables tables = {0};
  PK_TRY(check_database(file, file->input, pk_roc_database_list(file->input, &tables)));
  PK_FOR_EACH (table, tables) {
    struct pk_roc_source source = new_source(file, (*table)->content);
    source.table = *table;
    PK_PUSH(search->sources->all, source);
  }
  return NULL;
}

// A folder also holds logs, and the same traces in formats for viewers.
static struct pk_error *pass_over_foreign(const char *path, struct pk_error *error) {
  if (!error || !error->unrecognized.data)
    return error;
  const char *name = strrchr(path, '/');
  if (strcasestr(name, ".csv") || strcasestr(name, ".db"))
    pk_warn("left out %s", error->message.data);
  pk_error_free(error);
  return NULL;
}

static struct pk_str unpacked_name(const char *path) {
  struct pk_str name = pk_str_of(path);
  pk_str_drop_suffix(&name, ".gz");
  return name;
}

// A file and its packed copy are the same.
static bool is_new(struct search *search, const char *path) {
  char buffer[PATH_MAX];
  const char *resolved = realpath(path, buffer);
  uint32_t count = pk_strpool_size(search->seen);
  return pk_strpool_intern(search->seen, unpacked_name(resolved ? resolved : path)) == count;
}

static struct pk_error *add_file(struct search *search, const char *path) {
  struct pk_roc_file *file = PK_NEW(struct pk_roc_file, 1);
  PK_PUSH(search->sources->files, file);
  file->path = pk_strdup(path);
  pk_roc_file_name(file, search->sources->names);
  PK_TRY(pk_input_take(search->sources->first, path, search->sources->recover, &file->input));
  PK_TRY(decode_unless_database(file->input));
  file->stamp = file->input->stamp;
  size_t count = search->sources->all.size;
  bool is_database = pk_roc_is_database(pk_buffer_str(&file->input->head));
  struct pk_error *error = (is_database ? add_database : add_csv)(search, file);

  if (search->sources->all.size == count ||
      (can_reopen(file, file->input) && (!file->input->spool || ++search->kept > KEPT_LIMIT))) {
    pk_input_close(file->input);
    file->input = NULL;
  }
  return error;
}

static struct pk_error *visit(void *context, const char *path, enum pk_found found) {
  struct search *search = context;
  bool is_named = strcmp(path, search->operand) == 0;
  struct pk_str name = unpacked_name(is_named ? "" : path);
  bool is_other_format = pk_str_ends_with(name, ".json") || pk_str_ends_with(name, ".pftrace") ||
                         pk_str_ends_with(name, ".tar") || pk_str_ends_with(name, ".tgz");
  if (found > PK_FOUND_INSIDE || search->error || is_other_format || !is_new(search, path))
    return NULL;
  search->error = add_file(search, path);
  if (!is_named)
    search->error = pass_over_foreign(path, search->error);
  return NULL;
}

static int compare_contents(uint32_t a, uint32_t b, const void *context) {
  const struct pk_roc_source *all = context;
  return PK_COMPARE(all[a].content, all[b].content);
}

static void order_by_content(struct pk_roc_sources *sources) {
  size_t count = sources->all.size;
  PK_AUTO_FREE struct pk_roc_source *found = sources->all.data;
  PK_AUTO_FREE uint32_t *order = pk_sorted_ids(count, compare_contents, found);
  memset(&sources->all, 0, sizeof sources->all);
  for (size_t i = 0; i < count; i++)
    PK_PUSH(sources->all, found[order[i]]);
}

struct pk_error *pk_roc_sources_find(struct pk_roc_sources *sources, const char *const *paths,
                                     size_t count) {
  PK_AUTO(pk_strpool) *seen = pk_strpool_new();
  struct search search = {.sources = sources, .seen = seen};
  for (size_t i = 0; i < count && !search.error; i++) {
    search.operand = paths[i];
    struct pk_error *error = pk_folder_walk(paths[i], NULL, visit, &search);
    if (error) {
      pk_error_free(search.error);
      return error;
    }
  }
  PK_TRY(search.error);
  order_by_content(sources);
  if (sources->all.size && PK_LAST(sources->all).content != PK_HOLDS_DEVICES) {
    pk_roc_sources_relate(sources);
    return pk_roc_sources_choose_pass(sources);
  }
  if (search.statistics)
    return pk_error_new("%s: this file holds statistics; give a trace, such as *_kernel_trace.csv",
                        search.statistics);
  return pk_error_new("%s: found no trace; rocprofv3 records one with --kernel-trace or "
                      "--runtime-trace",
                      paths[0]);
}

void pk_roc_sources_cleanup(struct pk_roc_sources *sources) {
  PK_FOR_EACH (file, sources->files) {
    pk_input_close((*file)->input);
    free((*file)->path);
    free(*file);
  }
  free((void *)sources->files.data);
  free(sources->all.data);
}

struct pk_error *pk_roc_source_read(const struct pk_roc_sources *sources,
                                    const struct pk_roc_source *source,
                                    const struct pk_roc_row_consumer *consumer) {
  struct pk_roc_file *file = source->file;
  PK_AUTO(pk_input) *reopened = NULL;
  if (!file->input) {
    PK_TRY(pk_input_reopen(file->path, sources->recover, &file->stamp, &reopened));
    PK_TRY(decode_unless_database(reopened));
  }
  struct pk_input *input = file->input ? file->input : reopened;
  if (source->table)
    return check_database(file, input, pk_roc_database_read(input, source->table, consumer));
  PK_AUTO(pk_roc_layout) layout = {0};
  PK_TRY(pk_roc_layout_read(input, &layout));
  PK_TRY(pk_roc_scan_rows(input, &layout, sources->threads, consumer));
  if (!file->has_warned)
    pk_input_report_loss(input);
  return NULL;
}

// Finds the files below some paths, and the sources in each.
#include "sources.h"

#include "../input/counter_titles.h"
#include "../input/row_kind.h"
#include "../input/scan.h"
#include "../input/segments.h"
#include "profkit/rocm/input/json.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/sort.h"
#include "profkit/support/io/folder.h"
#include "workloads.h"

#include <limits.h>

enum { KEPT_LIMIT = 16 }; // unpacked files; each holds memory and a descriptor

struct search {
  struct pk_roc_sources *sources;
  const struct pk_roc_options *options;
  struct pk_strpool *seen;                 // paths, with links resolved
  PK_VECTOR(struct pk_roc_file *) by_path; // by id in `seen`
  size_t kept;
  const char *statistics; // the path of a file that holds some
};

static void search_cleanup(struct search *search) {
  pk_strpool_free(search->seen);
  free((void *)search->by_path.data);
}

// Of the reasons for the segments of one file, the last is told.
static void omit(struct pk_roc_file *file, enum pk_roc_omission_weight weight, const char *reason) {
  file->omission.size = 0;
  file->omission_weight = weight;
  pk_put_format(&file->omission, "%s", reason);
}

static void distrust_name(struct pk_roc_file *file) {
  file->name.is_renamed = true;
  file->name.pid = PK_ROC_NONE;
}

static unsigned kinds_of_content(enum pk_roc_content content) {
  static const unsigned kinds[] = {
      [PK_HOLDS_CALLS] = PK_ROC_HOST_KINDS,
      [PK_HOLDS_MESSAGES] = PK_ROC_ONLY(PK_ROC_MARKER),
      [PK_HOLDS_OPERATIONS] = PK_ROC_ONLY(PK_ROC_COPY) | PK_ROC_ONLY(PK_ROC_OTHER),
      [PK_HOLDS_KERNELS] = PK_ROC_ONLY(PK_ROC_KERNEL),
      [PK_HOLDS_COPIES] = PK_ROC_ONLY(PK_ROC_COPY),
      [PK_HOLDS_ALLOCATIONS] = PK_ROC_ONLY(PK_ROC_ALLOCATION),
      [PK_HOLDS_SCRATCH] = PK_ROC_ONLY(PK_ROC_SCRATCH),
      [PK_HOLDS_COUNTERS] = PK_ROC_ONLY(PK_ROC_COUNTER),
      [PK_HOLDS_SAMPLES] = PK_ROC_ONLY(PK_ROC_SAMPLE),
  };
  return kinds[content];
}

static struct pk_roc_source describe_csv(struct pk_roc_file *file,
                                         const struct pk_roc_layout *layout,
                                         struct pk_strpool *names) {
  const struct pk_roc_schema *schema = &layout->schema;
  struct pk_roc_source source = {
      .file = file,
      .segment = layout->segment,
      .content = schema->content,
      .kinds = kinds_of_content(schema->content),
      .is_results = schema->is_results,
      .repeats_dispatches = schema->content == PK_HOLDS_COUNTERS ||
                            pk_roc_find_column(&layout->header, "XCC_Index") != PK_NO_COLUMN,
  };
  for (size_t role = 0; role < PK_ROLES; role++)
    source.roles |= schema->columns[role] == PK_NO_COLUMN ? 0 : PK_ROLE_BIT(role);
  PK_FOR_EACH (column, schema->counter_columns)
    source.counter_columns +=
        pk_roc_hash(pk_strpool_intern(names, pk_roc_counter_title(&layout->header, *column)));
  if (source.content == PK_HOLDS_ALLOCATIONS)
    source.kinds |= PK_ROC_ONLY(PK_ROC_SCRATCH);
  if (source.counter_columns)
    source.kinds = PK_ROC_ONLY(PK_ROC_COUNTER);
  bool has_kernel_names = pk_roc_find_column(&layout->header, "Kernel_Name") != PK_NO_COLUMN;
  if ((has_kernel_names || source.counter_columns) && source.roles & PK_ROLE_BIT(PK_ROLE_END))
    source.kinds |= PK_ROC_ONLY(PK_ROC_KERNEL);
  return source;
}

struct sampled_kinds {
  const struct pk_strpool *names;
  enum pk_roc_content content;
  const char *unknown;
  bool has_known;
};

static struct pk_error *note_kind(void *context, const uint64_t *row) {
  struct sampled_kinds *kinds = context;
  const char *kind = pk_strpool_get(kinds->names, (uint32_t)row[PK_ROLE_KIND]).data;
  if (pk_roc_content_of_kind(kind, kinds->content) == PK_HOLDS_UNKNOWN)
    kinds->unknown = kind;
  else
    kinds->has_known = true;
  return NULL;
}

// New releases add kinds of records, in files whose columns look like those of others. This gives
// the kind of a file that has no row of a known one, or else null.
static const char *find_unknown_kind(struct pk_input *input, const struct pk_roc_layout *layout,
                                     struct pk_strpool *names) {
  if (!layout->titled_count || layout->schema.columns[PK_ROLE_KIND] == PK_NO_COLUMN)
    return NULL;
  struct sampled_kinds kinds = {.names = names, .content = layout->schema.content};
  struct pk_roc_row_consumer consumer = {names, PK_ROLE_BIT(PK_ROLE_KIND), note_kind, &kinds};
  bool is_whole;
  pk_error_free(pk_roc_sample_rows(input, layout, &consumer, &is_whole));
  return kinds.has_known ? NULL : kinds.unknown;
}

static struct pk_error *add_segment(struct search *search, struct pk_roc_file *file,
                                    struct pk_roc_segment segment) {
  struct pk_strpool *names = search->sources->names;
  PK_AUTO(pk_roc_layout) layout = {0};
  struct pk_error *error = pk_roc_layout_read(file->input, segment, &layout);
  const char *kind = find_unknown_kind(file->input, &layout, names);
  if (kind) {
    pk_error_free(error);
    omit(file, PK_ROC_NOTABLE, "no report is on records of the kind ");
    pk_put_format(&file->omission, "'%.100s'", kind);
    return NULL;
  }
  PK_TRY(error);
  if (layout.schema.content == PK_HOLDS_STATISTICS) {
    search->statistics = file->path;
    omit(file, PK_ROC_ROUTINE, "statistics");
    return NULL;
  }
  if (layout.has_short_rows)
    pk_warn("%s: the rows lack the header's columns sig and obj, and are read without them",
            file->path);
  PK_FOR_EACH (column, layout.schema.remark_columns)
    pk_warn("%s: column %zu (%.*s) is not read as a counter, since its first rows hold text",
            file->path, *column + 1, PK_EXCERPT(pk_csv_bare(layout.header.data[*column])));
  PK_PUSH(search->sources->all, describe_csv(file, &layout, names));
  return NULL;
}

static struct pk_error *add_csv(struct search *search, struct pk_roc_file *file) {
  struct pk_roc_sources *sources = search->sources;
  PK_AUTO(pk_roc_segments) segments = {0};
  PK_TRY(pk_roc_find_segments(file->input, sources->names, sources->threads, &segments));
  size_t first = sources->all.size;
  PK_FOR_EACH (segment, segments) {
    struct pk_error *error = add_segment(search, file, *segment);
    if (error && (segments.size == 1 || !error->unrecognized.data))
      return error;
    if (error)
      omit(file, PK_ROC_ROUTINE, "not a trace");
    pk_error_free(error);
  }
  uint32_t counts[PK_HOLDS_UNKNOWN + 1] = {0};
  for (size_t i = first; i < sources->all.size; i++)
    sources->all.data[i].number = counts[sources->all.data[i].content]++;
  for (size_t i = first; i < sources->all.size; i++)
    sources->all.data[i].count = counts[sources->all.data[i].content];
  if (sources->all.size > first + 1)
    distrust_name(file);
  return NULL;
}

static struct pk_error *add_database(struct search *search, struct pk_roc_file *file) {
  PK_TRY(pk_roc_database_check_output(file->path, search->options->output));
  PK_AUTO(pk_roc_stored_tables) tables = {0};
  PK_TRY(pk_roc_check_database(file, file->input,
                               pk_roc_database_list(file->input, search->sources->names, &tables)));
  PK_FOR_EACH (stored, tables) {
    enum pk_roc_content content = stored->table->content;
    PK_PUSH(search->sources->all,
            (struct pk_roc_source){.file = file,
                                   .stored = *stored,
                                   .content = content,
                                   .kinds = kinds_of_content(content),
                                   .repeats_dispatches = content == PK_HOLDS_COUNTERS});
  }
  if (!tables.size)
    pk_put_format(&file->omission, "it has no records");
  return NULL;
}

static struct pk_error *add_sources(struct search *search, struct pk_roc_file *file) {
  struct pk_roc_sources *sources = search->sources;
  file->name = pk_roc_read_file_name(file->path, sources->names);
  // These are opened later, on several threads.
  bool is_open = search->options->first && *search->options->first;
  if (!is_open && pk_roc_names_json(file->path) && pk_roc_holds_json_trace(file->path)) {
    PK_PUSH(sources->json_files, file);
    return NULL;
  }
  if (!file->is_named && pk_roc_names_json(file->path)) {
    omit(file, PK_ROC_ROUTINE, "not a trace");
    return NULL;
  }
  PK_TRY(pk_input_take(search->options->first, file->path, sources->recover, &file->input));
  PK_TRY(pk_input_decode_if_marked(file->input));
  file->stamp = file->input->stamp;
  file->is_pipe = !file->input->is_file || strcmp(file->path, "-") == 0;
  if (file->is_pipe)
    distrust_name(file);
  if (pk_roc_is_json_trace(file->input)) {
    PK_PUSH(sources->json_files, file);
    return NULL;
  }
  struct pk_str head = pk_buffer_str(&file->input->head);
  if (pk_roc_names_json(file->path) && !pk_roc_recognize(head) && !pk_roc_is_database(head))
    return pk_input_unrecognized(file->input,
                                 "not a JSON trace of PyTorch's profiler or rocprofv3");
  PK_TRY(pk_roc_decode_unless_database(file->input));
  bool is_database = pk_roc_is_database(pk_buffer_str(&file->input->head));
  return (is_database ? add_database : add_csv)(search, file);
}

// It grows with each file that has a trace.
static size_t count_finds(const struct pk_roc_sources *sources) {
  return sources->all.size + sources->json_files.size;
}

static struct pk_error *add_file(struct search *search, struct pk_roc_file *file) {
  size_t count = count_finds(search->sources);
  struct pk_error *error = add_sources(search, file);
  if (!file->input || count_finds(search->sources) == count ||
      (!file->is_pipe && (!file->input->spool || ++search->kept > KEPT_LIMIT))) {
    pk_input_close(file->input);
    file->input = NULL;
  }
  if (!error || !error->unrecognized.data ||
      (file->is_named && !pk_roc_names_workload_note(file->path)))
    return error;
  if (error->hint) {
    // The message is "PATH: this is PACKING; ...", and the hint has the command that unpacks it.
    struct pk_str rest =
        pk_str_skip(pk_buffer_str(&error->message), strlen(file->path) + strlen(": "));
    struct pk_str cause = pk_str_take_until(&rest, ';');
    omit(file, PK_ROC_MAY_BE_LOSS, "");
    pk_put_format(&file->omission, "%.*s; %s", PK_EXCERPT(cause), error->hint);
  } else {
    omit(file, PK_ROC_ROUTINE, "not a trace");
  }
  pk_error_free(error);
  return NULL;
}

// An earlier report may be replaced, and a recording may not.
static struct pk_error *check_output(struct search *search, struct pk_roc_file *file) {
  size_t count = search->sources->all.size, json_count = search->sources->json_files.size;
  const char *statistics = search->statistics;
  pk_error_free(add_file(search, file));
  bool is_recording = count_finds(search->sources) > count + json_count;
  search->sources->json_files.size = json_count;
  search->sources->all.size = count;
  search->statistics = statistics;
  file->omission.size = 0;
  return is_recording ? pk_output_check_spares(search->options->output, file->path) : NULL;
}

// The file that the path has led to before, or null.
static struct pk_roc_file *find_same(struct search *search, struct pk_roc_file *file) {
  char buffer[PATH_MAX];
  const char *resolved = realpath(file->path, buffer);
  uint32_t id = pk_strpool_intern(search->seen, pk_str_of(resolved ? resolved : file->path));
  if (id < search->by_path.size)
    return search->by_path.data[id];
  PK_PUSH(search->by_path, file);
  return NULL;
}

static struct pk_error *visit(void *context, const char *path, enum pk_found found) {
  struct search *search = context;
  if (found == PK_FOUND_INSIDE && pk_roc_names_database_log(path))
    return NULL;
  struct pk_roc_file *file = PK_NEW(struct pk_roc_file, 1), *same;
  PK_PUSH(search->sources->files, file);
  file->path = pk_strdup(path);
  file->is_named = found == PK_FOUND_NAMED;
  if (found == PK_FOUND_OUTPUT)
    return check_output(search, file);
  if (found == PK_FOUND_BACKUP)
    pk_put_format(&file->omission, "a backup");
  else if (!file->is_named && pk_roc_names_timeline(path))
    omit(file, PK_ROC_ROUTINE, "not a trace");
  else if (!file->is_named && pk_roc_names_archive(path))
    omit(file, PK_ROC_MAY_BE_LOSS, "a tar archive; unpack it with `tar -xf FILE`");
  else if (file->is_named && pk_roc_names_database_log(path))
    pk_put_format(&file->omission, "SQLite reads it with its database");
  else if ((same = find_same(search, file)) && !same->omission.size)
    pk_put_format(&file->omission, "already given as %s", same->path);
  else
    return add_file(search, file);
  return NULL;
}

static uint64_t content_of(uint32_t id, const void *all) {
  return ((const struct pk_roc_source *)all)[id].content;
}

static void order_by_content(struct pk_roc_sources *sources) {
  size_t count = sources->all.size;
  PK_AUTO_FREE struct pk_roc_source *found = sources->all.data;
  PK_AUTO_FREE uint32_t *order = PK_NEW(uint32_t, count);
  for (uint32_t id = 0; id < count; id++)
    order[id] = id;
  pk_sort_ids_by_key(order, count, content_of, found);
  memset(&sources->all, 0, sizeof sources->all);
  for (size_t i = 0; i < count; i++)
    PK_PUSH(sources->all, found[order[i]]);
}

static void count_neighbours(struct pk_roc_sources *sources) {
  PK_AUTO(pk_idmap) folders = {0};
  PK_AUTO_FREE uint32_t *counts = PK_NEW(uint32_t, sources->all.size);
  const struct pk_roc_file *previous = NULL;
  PK_FOR_EACH (source, sources->all) {
    uint32_t folder = pk_idmap_intern(&folders, source->file->name.folder);
    counts[folder] += source->file != previous && !source->file->is_pipe;
    previous = source->file;
  }
  PK_FOR_EACH (source, sources->all)
    source->file->neighbours = counts[pk_idmap_find(&folders, source->file->name.folder)];
}

struct pk_error *pk_roc_sources_find(struct pk_roc_sources *sources, const char *const *paths,
                                     size_t count, const struct pk_roc_options *options) {
  sources->threads = options->threads;
  sources->recover = options->recover;
  sources->reads_only_counters = options->reads_only_counters;
  PK_AUTO(search) search = {.sources = sources, .options = options, .seen = pk_strpool_new()};
  for (size_t i = 0; i < count; i++)
    PK_TRY(pk_folder_walk(paths[i], options->output, visit, &search));
  PK_TRY(pk_roc_find_workloads(sources, options->output));
  PK_TRY(pk_roc_add_json_sources(sources));
  count_neighbours(sources);
  order_by_content(sources);
  if (sources->all.size && PK_LAST(sources->all).content != PK_HOLDS_DEVICES)
    return NULL;
  if (search.statistics)
    return pk_error_new("%s: this file holds statistics; give a trace, such as *_kernel_trace.csv, "
                        "or use the prof-* tools",
                        search.statistics);
  pk_roc_report_omissions(sources);
  return pk_error_new("%s: found no trace; rocprofv3 records one with --kernel-trace or "
                      "--runtime-trace",
                      paths[0]);
}

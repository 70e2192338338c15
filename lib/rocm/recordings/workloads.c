#include "workloads.h"

#include "../input/counter_titles.h"
#include "profkit/support/io/output.h"

#include <unistd.h>

enum file_role { OTHER, JOINED, PASS };

static bool drop_prefix(struct pk_str *name, const char *prefix) {
  size_t size = strlen(prefix);
  bool has_prefix = name->size >= size && strncasecmp(name->data, prefix, size) == 0;
  *name = pk_str_skip(*name, has_prefix ? size : 0);
  return has_prefix;
}

// Empty unless it is that of a CSV file.
static struct pk_str stem_of(const char *path) {
  struct pk_str name = pk_roc_unpacked_name(basename(path));
  return name.size > 4 && strncasecmp(pk_str_end(name) - 4, ".csv", 4) == 0
             ? (struct pk_str){name.data, name.size - 4}
             : PK_STR("");
}

static bool has_stem(const char *path, const char *stem) {
  return pk_roc_same_title(stem_of(path), pk_str_of(stem));
}

bool pk_roc_names_workload_note(const char *path) {
  return has_stem(path, "sysinfo") || has_stem(path, "pmc_dispatch_info") ||
         has_stem(path, "pmc_kernel_top") || has_stem(path, "roofline");
}

static struct pk_str pass_name(const char *path, bool *has_prefix) {
  struct pk_str name = stem_of(path);
  drop_prefix(&name, "results_");
  *has_prefix = drop_prefix(&name, "pmc_perf_");
  pk_str_drop_suffix(&name, "_ACCUM");
  return name;
}

static const char *accumulator_in(const char *path) {
  bool has_prefix;
  return pk_roc_accumulator_of(pass_name(path, &has_prefix));
}

static enum file_role role_of(const struct pk_roc_source *source) {
  const char *path = source->file->path;
  if (!(source->kinds & PK_ROC_ONLY(PK_ROC_COUNTER)) || source->stored.table)
    return OTHER;
  if (has_stem(path, "pmc_perf"))
    return JOINED;
  bool has_prefix;
  uint64_t number;
  bool is_numbered = pk_parse_u64(pass_name(path, &has_prefix), &number);
  return (has_prefix && is_numbered) || accumulator_in(path) ? PASS : OTHER;
}

struct search {
  struct pk_roc_sources *sources;
  const char *output;
  struct pk_idmap folders; // numbered as the workloads are
};

static void search_cleanup(struct search *search) { pk_idmap_cleanup(&search->folders); }

static struct pk_roc_workload *workload_in(const struct search *search, uint32_t folder) {
  uint32_t id = pk_idmap_find(&search->folders, folder);
  return id == PK_NO_ID ? NULL : search->sources->workloads.data[id];
}

static bool put_sysinfo_path(struct pk_buffer *out, const char *neighbour) {
  static const char *const packings[] = {"", ".gz", ".zst", ".xz"};
  for (size_t i = 0; i < PK_COUNT(packings); i++) {
    out->size = 0;
    pk_put_format(out, "%.*ssysinfo.csv%s", (int)(basename(neighbour) - neighbour), neighbour,
                  packings[i]);
    if (access(out->data, F_OK) == 0)
      return true;
  }
  return false;
}

static struct pk_error *read_sysinfo(struct search *search, const char *path,
                                     struct pk_roc_workload *workload) {
  struct pk_roc_sources *sources = search->sources;
  if (search->output)
    PK_TRY(pk_output_check_spares(search->output, path));
  PK_FOR_EACH (file, sources->files)
    if (strcmp((*file)->path, path) == 0)
      (*file)->omission.size = 0;
  PK_AUTO(pk_input) *input = NULL;
  PK_TRY(pk_input_open(path, sources->recover, &input));
  return pk_roc_read_sysinfo(input, sources->names, &workload->sysinfo);
}

// A folder is a workload if it has pmc_perf.csv, or passes and sysinfo.csv.
static struct pk_error *add_workload(struct search *search, const struct pk_roc_source *source) {
  const struct pk_roc_file *file = source->file;
  PK_AUTO(pk_buffer) path = {0};
  bool has_sysinfo = put_sysinfo_path(&path, file->path);
  if (!has_sysinfo && role_of(source) != JOINED)
    return NULL;
  struct pk_roc_workload *workload = PK_NEW(struct pk_roc_workload, 1);
  workload->sysinfo = (struct pk_roc_sysinfo){.model = PK_NO_ID, .product = PK_NO_ID};
  pk_idmap_intern(&search->folders, file->name.folder);
  PK_PUSH(search->sources->workloads, workload);
  return has_sysinfo ? read_sysinfo(search, path.data, workload) : NULL;
}

static void join_workload(const struct search *search, const struct pk_roc_source *source) {
  struct pk_roc_workload *workload = workload_in(search, source->file->name.folder);
  if (!workload || source->file->is_pipe)
    return;
  source->file->workload = workload;
  workload->has_passes |= role_of(source) == PASS && !accumulator_in(source->file->path);
  if (role_of(source) == JOINED && !workload->joined)
    workload->joined = source;
}

static bool lies_below_workload(const struct search *search, uint32_t path) {
  struct pk_strpool *names = search->sources->names;
  struct pk_str folder = pk_strpool_get(names, path);
  for (const char *slash; (slash = memrchr(folder.data, '/', folder.size));) {
    folder = pk_str_between(folder.data, slash);
    if (workload_in(search, pk_strpool_intern(names, folder)))
      return true;
  }
  return false;
}

static bool is_copy(const struct search *search, const struct pk_roc_source *source) {
  const struct pk_roc_file *file = source->file;
  const struct pk_roc_workload *workload = file->workload;
  bool has_counters = source->kinds & PK_ROC_ONLY(PK_ROC_COUNTER);
  if (!workload)
    return (has_counters || source->is_results) && !file->is_named &&
           lies_below_workload(search, file->name.folder);
  const struct pk_roc_source *joined = workload->joined;
  enum file_role role = role_of(source);
  // Only the passes say which accumulator is which, and only their long form links to the ranges.
  if (role == JOINED)
    return !source->is_results && workload->has_passes;
  if (role == PASS)
    return source->is_results && joined && joined->is_results && !accumulator_in(file->path);
  // timestamps.csv has the times, if they were not copied into pmc_perf.csv.
  return has_counters || (source->is_results && (!joined || joined->kinds & source->kinds));
}

// A file is dropped as a whole, as a database of one pass has its kernels too.
static void mark_copies(const struct search *search) {
  PK_FOR_EACH (source, search->sources->all)
    if (is_copy(search, source)) {
      source->file->is_workload_copy = true;
      source->file->omission_weight = PK_ROC_ROUTINE;
      source->file->omission.size = 0;
      pk_put_format(&source->file->omission, "the workload's own tables have its counters");
    }
}

static void mark_by_products(const struct search *search) {
  PK_FOR_EACH (each, search->sources->files) {
    struct pk_roc_file *file = *each;
    if (!file->omission.size || file->omission_weight != PK_ROC_ROUTINE)
      continue;
    uint32_t folder = pk_roc_read_file_name(file->path, search->sources->names).folder;
    if (workload_in(search, folder) || lies_below_workload(search, folder))
      file->omission_weight = PK_ROC_BY_PRODUCT;
  }
}

// Each pass counts, even where two have the same columns and times.
static void describe_pass(struct pk_roc_source *source, struct pk_strpool *names) {
  const char *path = source->file->path, *accumulator = accumulator_in(path);
  source->accumulator = accumulator;
  if (accumulator || source->file->workload)
    source->counter_columns += pk_roc_hash(pk_strpool_intern(names, stem_of(path)));
}

enum precedence { FIRST, USUAL, LAST };

static enum precedence precedence_of(const struct pk_roc_source *source) {
  if (role_of(source) == JOINED)
    return FIRST;
  return source->accumulator ? LAST : USUAL;
}

static void keep_sources(struct pk_roc_sources *sources) {
  size_t count = sources->all.size;
  PK_AUTO_FREE struct pk_roc_source *found = sources->all.data;
  memset(&sources->all, 0, sizeof sources->all);
  for (enum precedence precedence = FIRST; precedence <= LAST; precedence++)
    for (size_t i = 0; i < count; i++)
      if (!found[i].file->is_workload_copy && precedence_of(&found[i]) == precedence)
        PK_PUSH(sources->all, found[i]);
  PK_FOR_EACH (workload, sources->workloads)
    (*workload)->joined = NULL;
}

struct pk_error *pk_roc_find_workloads(struct pk_roc_sources *sources, const char *output) {
  PK_AUTO(search) search = {sources, output};
  PK_FOR_EACH (source, sources->all)
    if (role_of(source) != OTHER && !workload_in(&search, source->file->name.folder))
      PK_TRY(add_workload(&search, source));
  PK_FOR_EACH (source, sources->all) {
    join_workload(&search, source);
    if (role_of(source) == PASS)
      describe_pass(source, sources->names);
  }
  if (sources->workloads.size) {
    mark_copies(&search);
    mark_by_products(&search);
    keep_sources(sources);
  }
  return NULL;
}

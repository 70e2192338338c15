// Most files do not say which process wrote them, and a folder often holds the same events twice.
// Both are worked out from file names and first rows.
#include "sources.h"

// The words by which the profilers name their files. The rightmost counts, as the run's name may
// hold one too; the last of them counts only for a database, or alone.
static const char *const kind_words[] = {
    "kernel_trace",
    "hip_api_trace",
    "hsa_api_trace",
    "marker_api_trace",
    "rccl_api_trace",
    "rocdecode_api_trace",
    "rocjpeg_api_trace",
    "regions_trace",
    "memory_copy_trace",
    "memory_allocation_trace",
    "scratch_memory_trace",
    "counter_collection",
    "pc_sampling_host_trap",
    "pc_sampling_stochastic",
    "agent_info",
    "hcc_ops_trace",
    "async_copy_trace",
    "roctx_trace",
    "pcs_trace",
    "results",
};

static void put_folder(struct pk_buffer *out, const char *path, const char *name) {
  pk_put_format(out, "%.*s.", (int)(name - path), path);
  PK_AUTO_FREE char *resolved = realpath(out->data, NULL);
  if (resolved) {
    out->size = 0;
    pk_put(out, resolved);
  }
}

static void put_stem(struct pk_buffer *out, const char *name, bool *is_renamed) {
  struct pk_str stem = pk_str_of(name);
  static const char *const extensions[] = {".gz", ".csv", ".tsv", ".txt", ".db"};
  for (size_t i = 0; i < PK_COUNT(extensions); i++)
    if (stem.size > strlen(extensions[i]))
      pk_str_drop_suffix(&stem, extensions[i]);
  const char *word = NULL, *after = NULL;
  bool is_database = strcasestr(pk_str_end(stem), ".db");
  for (size_t i = 0; i < PK_COUNT(kind_words) - (word && !is_database); i++)
    for (const char *at = name; (at = strcasestr(at, kind_words[i])); at++)
      if (!word || at > word) {
        word = at;
        after = at + strlen(kind_words[i]);
      }
  *is_renamed = !word;
  if (!word) {
    pk_put_str(out, stem);
    return;
  }
  if (word > name && word[-1] == '_')
    word--;
  else if (*after == '_')
    after++;
  pk_put_str(out, pk_str_between(name, word));
  pk_put_str(out, pk_str_between(after, pk_str_end(stem)));
}

void pk_roc_file_name(struct pk_roc_file *file, struct pk_strpool *names) {
  const char *slash = strrchr(file->path, '/'), *name = slash ? slash + 1 : file->path;
  PK_AUTO(pk_buffer) text = {0};
  put_folder(&text, file->path, name);
  file->folder = pk_strpool_intern(names, pk_buffer_str(&text));
  text.size = 0;
  put_stem(&text, name, &file->is_renamed);
  file->run = file->stem = pk_strpool_intern(names, pk_buffer_str(&text));
}

static uint32_t intern_number(struct pk_strpool *names, uint64_t number) {
  char text[PK_NUMBER_ROOM];
  return pk_strpool_intern(names, pk_str_between(text, pk_format_u64(text, number)));
}

struct folder {
  uint64_t pid;
  uint32_t run;
  bool has_renamed, has_several_processes;
};

// In a folder that has one file of each sort, files that the user renamed are of its one process.
// Elsewhere their first rows tell, as a process's first thread has its pid for an id.
static void find_runs_of_renamed(struct pk_roc_sources *sources) {
  PK_AUTO(pk_idmap) ids = {0};
  PK_AUTO(pk_idmap) sorts = {0};
  PK_AUTO_VECTOR(struct folder) folders = {0};
  PK_FOR_EACH (source, sources->all) {
    uint32_t id = pk_idmap_intern(&ids, source->file->folder);
    if (id == folders.size)
      PK_PUSH(folders, (struct folder){PK_ROC_NONE, source->file->stem});
    struct folder *folder = &folders.data[id];
    uint32_t sort = (uint32_t)source->first_domain * (PK_HOLDS_STATISTICS + 1) + source->content;
    size_t count = sorts.keys.size;
    folder->has_renamed |= source->file->is_renamed;
    folder->has_several_processes |= pk_idmap_intern(&sorts, pk_pair(id, sort)) < count;
    if (folder->pid == PK_ROC_NONE)
      folder->pid = source->first_pid;
    folder->has_several_processes |=
        source->first_pid != PK_ROC_NONE && source->first_pid != folder->pid;
  }
  PK_FOR_EACH (source, sources->all) {
    const struct folder *folder = &folders.data[pk_idmap_find(&ids, source->file->folder)];
    uint64_t pid = source->first_pid != PK_ROC_NONE ? source->first_pid : source->first_thread;
    if (folder->has_renamed && !folder->has_several_processes)
      source->file->run = folder->run;
    else if (source->file->is_renamed && pid != PK_ROC_NONE)
      source->file->run = intern_number(sources->names, pid);
  }
}

// The pid in another file of the run, or else the run's name if that is a number.
static void find_pids(struct pk_roc_sources *sources) {
  PK_AUTO(pk_idmap) runs = {0};
  PK_AUTO_VECTOR(uint64_t) pids = {0};
  PK_FOR_EACH (source, sources->all) {
    uint64_t key = pk_pair(source->file->folder, source->file->run);
    if (source->first_pid != PK_ROC_NONE && pk_idmap_intern(&runs, key) == pids.size)
      PK_PUSH(pids, source->first_pid);
  }
  PK_FOR_EACH (source, sources->all) {
    uint32_t run = pk_idmap_find(&runs, pk_pair(source->file->folder, source->file->run));
    if (run < pids.size)
      source->pid = pids.data[run];
    else if (!pk_parse_u64(pk_strpool_get(sources->names, source->file->run), &source->pid))
      source->pid = PK_ROC_NONE;
  }
}

static unsigned kinds_held(const struct pk_roc_source *source) {
  static const unsigned by_content[] = {
      [PK_HOLDS_CALLS] = PK_ROC_HOST_KINDS,
      [PK_HOLDS_MESSAGES] = PK_ROC_ONLY(PK_ROC_MARKER),
      [PK_HOLDS_OPERATIONS] = PK_ROC_ONLY(PK_ROC_COPY) | PK_ROC_ONLY(PK_ROC_OTHER),
      [PK_HOLDS_KERNELS] = PK_ROC_ONLY(PK_ROC_KERNEL),
      [PK_HOLDS_COPIES] = PK_ROC_ONLY(PK_ROC_COPY),
      [PK_HOLDS_ALLOCATIONS] = PK_ROC_ONLY(PK_ROC_ALLOCATION),
      [PK_HOLDS_SCRATCH] = PK_ROC_ONLY(PK_ROC_SCRATCH),
      [PK_HOLDS_SAMPLES] = PK_ROC_ONLY(PK_ROC_SAMPLE),
  };
  if (source->content != PK_HOLDS_COUNTERS && !source->has_counter_columns)
    return by_content[source->content] |
           (source->has_kernel_names ? PK_ROC_ONLY(PK_ROC_KERNEL) : 0);
  bool gives_kernels = source->is_timed && !source->table;
  return PK_ROC_ONLY(PK_ROC_COUNTER) | (gives_kernels ? PK_ROC_ONLY(PK_ROC_KERNEL) : 0);
}

// A database comes before the CSV files that were written along with it, and rocprofv2's
// operations before its results.
static void drop_repeats(struct pk_roc_sources *sources) {
  PK_AUTO(pk_idmap) stems = {0};

  PK_AUTO_FREE struct {
    unsigned in_database, in_operations;
  } *given = pk_alloc(sources->all.size, sizeof *given);
  PK_FOR_EACH (source, sources->all) {
    uint32_t stem = pk_idmap_intern(&stems, pk_pair(source->file->folder, source->file->stem));
    given[stem].in_database |= source->table ? source->kinds : 0;
    given[stem].in_operations |= source->content == PK_HOLDS_OPERATIONS ? source->kinds : 0;
  }
  PK_FOR_EACH (source, sources->all) {
    uint32_t stem = pk_idmap_find(&stems, pk_pair(source->file->folder, source->file->stem));
    if (source->table)
      continue;
    source->kinds &= ~given[stem].in_database;
    if (source->content == PK_HOLDS_KERNELS)
      source->kinds &= ~given[stem].in_operations;
  }
}

void pk_roc_sources_relate(struct pk_roc_sources *sources) {
  find_runs_of_renamed(sources);
  find_pids(sources);
  PK_FOR_EACH (source, sources->all)
    source->kinds = kinds_held(source);
  drop_repeats(sources);
}

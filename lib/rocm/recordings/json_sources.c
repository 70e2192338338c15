// Parses the JSON files of an input, several at a time, and makes a source of each table.
#include "sources.h"

#include "../json/file.h"
#include "profkit/support/io/cores.h"
#include "profkit/support/io/pipeline.h"

enum { FILE_THREADS = 8 }; // each holds about 8 MB

struct parsing {
  struct pk_roc_sources *sources;
  size_t other_sources;
};

struct parsed {
  struct pk_roc_json_file json;
  struct pk_input *input;
  struct pk_error *error;
};

static void release_parsed(void *scratch) {
  struct parsed *parsed = scratch;
  pk_roc_json_file_cleanup(&parsed->json);
  pk_input_close(parsed->input);
  pk_error_free(parsed->error);
  *parsed = (struct parsed){0};
}

static struct pk_error *open_and_parse(struct pk_roc_file *file, bool recover,
                                       struct parsed *parsed) {
  PK_TRY(pk_input_take(&file->input, file->path, recover, &parsed->input));
  PK_TRY(pk_input_decode_if_marked(parsed->input));
  return pk_roc_json_read_file(&parsed->json, parsed->input);
}

// Threads that have no file of their own help with the others.
static struct pk_error *parse_file(void *context, struct pk_job *job) {
  const struct pk_roc_sources *sources = ((struct parsing *)context)->sources;
  struct pk_roc_file *file = sources->json_files.data[job->index];
  struct parsed *parsed = job->scratch;
  size_t threads = sources->threads ? sources->threads : pk_count_cores();
  size_t at_once = PK_MIN(sources->json_files.size, FILE_THREADS);
  parsed->json =
      (struct pk_roc_json_file){.path = strcmp(file->path, "-") == 0 ? "<stdin>" : file->path,
                                .names = sources->names,
                                .threads = (unsigned)((threads + at_once - 1) / at_once)};
  parsed->error = open_and_parse(file, sources->recover, parsed);
  return NULL;
}

// All files share one spool, since each would hold memory and a descriptor.
static struct pk_error *move_rows(struct pk_roc_sources *sources, struct pk_roc_json_file *json) {
  if (!sources->json_rows) {
    sources->json_rows = json->spool;
    json->spool = NULL;
    return NULL;
  }
  PK_AUTO(pk_buffer) bytes = {0};
  PK_FOR_EACH (process, json->processes)
    PK_FOR_EACH (table, (*process)->tables)
      PK_FOR_EACH (block, (*table)->blocks) {
        char *data = pk_buffer_reserve(&bytes, block->size);
        PK_TRY(pk_spool_read(json->spool, block->offset, data, block->size));
        block->offset = pk_spool_size(sources->json_rows);
        PK_TRY(pk_spool_append(sources->json_rows, (struct pk_str){data, block->size}));
      }
  return NULL;
}

static void add_table(struct pk_roc_sources *sources, struct pk_roc_file *file,
                      const struct pk_roc_json_table *table) {
  const struct pk_roc_json_layout *layout = table->layout;
  struct pk_roc_source source = {.file = file,
                                 .json = table,
                                 .content = layout->content,
                                 .kinds = layout->kinds,
                                 .roles = table->roles,
                                 .repeats_dispatches = layout->content == PK_HOLDS_COUNTERS};
  // An extract of only a GPU's events has no pid.
  if (table->process->pid != PK_ROC_NONE)
    source.roles |= PK_ROLE_BIT(PK_ROLE_PID);
  if (source.repeats_dispatches && source.roles & PK_ROLE_BIT(PK_ROLE_END))
    source.kinds |= PK_ROC_ONLY(PK_ROC_KERNEL);
  PK_PUSH(sources->all, source);
}

static bool has_records(const struct pk_roc_json_process *process) {
  PK_FOR_EACH (table, process->tables)
    if ((*table)->layout->kinds)
      return true;
  return false;
}

// rocprofv3 writes its JSON last, so a run that was killed may have whole tables beside a cut one.
static bool has_other_form(const struct parsing *parsing, const struct pk_roc_file *file) {
  for (size_t i = 0; i < parsing->other_sources && !file->is_named; i++) {
    const struct pk_roc_source *other = &parsing->sources->all.data[i];
    if (other->kinds && other->file->name.folder == file->name.folder &&
        other->file->name.stem == file->name.stem)
      return true;
  }
  return false;
}

static struct pk_error *add_parsed(struct parsing *parsing, struct pk_roc_file *file,
                                   struct parsed *parsed) {
  struct pk_roc_sources *sources = parsing->sources;
  if (parsed->error && has_other_form(parsing, file)) {
    pk_put_format(&file->omission, "it is damaged, and its run has other files");
    return NULL;
  }
  struct pk_error *error = parsed->error;
  parsed->error = NULL;
  PK_TRY(error);
  pk_input_report_loss(parsed->input);
  pk_roc_json_report(&parsed->json);
  PK_TRY(move_rows(sources, &parsed->json));
  size_t count = sources->all.size;
  PK_FOR_EACH (process, parsed->json.processes) {
    PK_PUSH(sources->json_processes, *process);
    PK_FOR_EACH (table, (*process)->tables)
      if ((*table)->layout->read && has_records(*process))
        add_table(sources, file, *table);
  }
  parsed->json.processes.size = 0;
  if (sources->all.size == count)
    pk_put_format(&file->omission, "it has no records");
  return NULL;
}

static struct pk_error *add_file(void *context, struct pk_job *job) {
  struct parsing *parsing = context;
  struct pk_error *error =
      add_parsed(parsing, parsing->sources->json_files.data[job->index], job->scratch);
  release_parsed(job->scratch);
  return error;
}

// PyTorch's base is the start of the current three months, so it is the same for all ranks. A file
// that was fused or cut has lost it, unlike an old one, whose times count from 1970.
static void share_time_base(struct pk_roc_sources *sources) {
  uint64_t base = 0;
  PK_FOR_EACH (process, sources->json_processes)
    base = base ? base : (*process)->time_base;
  PK_FOR_EACH (process, sources->json_processes)
    if ((*process)->is_pytorch && !(*process)->time_base && (*process)->times.first < base / 2)
      (*process)->time_base = base;
}

struct pk_error *pk_roc_add_json_sources(struct pk_roc_sources *sources) {
  PK_TRY(pk_pipeline_run(
      &(struct pk_pipeline){.stages = {{parse_file, PK_IN_PARALLEL}, {add_file, PK_IN_ORDER}},
                            .context = &(struct parsing){sources, sources->all.size},
                            .job_count = sources->json_files.size,
                            .scratch_size = sizeof(struct parsed),
                            .release_scratch = release_parsed,
                            .threads = sources->threads,
                            .useful_threads = FILE_THREADS}));
  share_time_base(sources);
  return NULL;
}

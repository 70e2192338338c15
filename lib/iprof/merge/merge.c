#include "profkit/iprof/merge.h"

#include "profkit/iprof/read.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/io/pipeline.h"

// Adding is serial, and takes about a tenth of the time.
enum { USEFUL_THREADS = 8 };

struct merger {
  struct pk_merge_inputs *inputs;
  const struct pk_iprof_merge_options *options;
  struct pk_iprof_sum *sum;
  struct pk_iprof_cache *cache;
  PK_VECTOR(struct pk_error *) errors; // of the inputs that are left out
  size_t empty_files;
  const char *first_empty_file;
  const char *without_value_blocks; // the first such raw input
  bool has_value_blocks;
  struct pk_progress progress;
};

static void merger_cleanup(struct merger *merger) {
  pk_iprof_cache_cleanup(&merger->cache);
  PK_FOR_EACH (error, merger->errors)
    pk_error_free(*error);
  free((void *)merger->errors.data);
  pk_progress_cleanup(&merger->progress);
}

struct job {
  struct pk_input *input;
  struct pk_iprof profile;
  struct pk_error *error;
};

static void release_job(void *scratch) {
  struct job *job = scratch;
  pk_input_close(job->input);
  pk_iprof_cleanup(&job->profile);
  pk_error_free(job->error);
}

static struct pk_error *read_input(void *context, struct pk_job *pipeline_job) {
  const struct merger *merger = context;
  struct job *job = pipeline_job->scratch;
  pk_input_close(job->input);
  job->error = pk_input_open(merger->inputs->list.data[pipeline_job->index].path,
                             merger->options->recover, &job->input);
  if (!job->error)
    job->error = pk_input_decode_if_marked(job->input);
  if (!job->error && job->input->size)
    job->error = pk_iprof_read(job->input, merger->cache, &job->profile);
  return NULL;
}

static bool is_other_kind(const struct pk_merge_input *input, const struct job *job,
                          const struct pk_error *error) {
  struct pk_str head = pk_buffer_str(&job->input->head);
  bool is_unknown = error ? error->unrecognized.size > 0 : !head.size;
  return is_unknown && input->is_from_folder &&
         !pk_has_any_extension(input->path, "profraw profdata proftext");
}

static void note_value_blocks(struct merger *merger, const struct pk_iprof *profile,
                              const char *path) {
  PK_FOR_EACH (module, profile->modules) {
    if (module->lacks_value_blocks && !merger->without_value_blocks)
      merger->without_value_blocks = path;
    merger->has_value_blocks |=
        profile->format == PK_IPROF_RAW && module->sites.size && !module->lacks_value_blocks;
  }
}

static struct pk_error *add_input(void *context, struct pk_job *pipeline_job) {
  struct merger *merger = context;
  struct job *job = pipeline_job->scratch;
  struct pk_merge_input *input = &merger->inputs->list.data[pipeline_job->index];
  struct pk_error *error = job->error;
  job->error = NULL;
  pk_progress_advance(&merger->progress, 1);
  if (merger->options->stops_for_llvm && pk_iprof_needs_llvm(error))
    return error;
  if (!merger->options->is_drop_in && is_other_kind(input, job, error)) {
    pk_merge_inputs_skip(merger->inputs, PK_SKIP_OTHER_KIND, input->path);
    input->is_incomplete = true;
    pk_error_free(error);
    return NULL;
  }
  if (!error && job->input->size)
    error = pk_iprof_sum_add(merger->sum, &job->profile, input->weight, job->input->name);
  else if (!error && !merger->empty_files++)
    merger->first_empty_file = input->path;
  if (!error && job->input->size)
    note_value_blocks(merger, &job->profile, input->path);
  input->is_incomplete = error || job->input->loss;
  if (error)
    PK_PUSH(merger->errors, error);
  else
    pk_input_report_loss(job->input);
  return NULL;
}

static struct pk_error *judge(struct merger *merger) {
  int mode = merger->options->failure_mode;
  size_t bad = merger->errors.size;
  size_t total = merger->inputs->list.size - merger->inputs->skipped[PK_SKIP_OTHER_KIND].count;
  size_t usable = total - bad - merger->empty_files;
  bool has_nothing = !usable && (bad || !total || !merger->options->is_drop_in);
  bool fails = mode != PK_NEVER_FAIL && (has_nothing || (bad && mode == PK_FAIL_ON_ANY));
  PK_FOR_EACH (error, merger->errors)
    pk_warn("%s%s", (*error)->message.data, fails ? "" : "; this input is left out");
  // A process that is killed leaves an empty file, so llvm-profdata passes over those.
  if (merger->empty_files && !merger->options->is_drop_in)
    pk_note("left out %zu empty file%s, such as %s", merger->empty_files,
            pk_plural(merger->empty_files), merger->first_empty_file);
  if (!usable && !fails && !merger->options->is_drop_in)
    pk_warn("no input could be used, so the result is empty");
  if (merger->without_value_blocks && merger->has_value_blocks)
    pk_warn("%s ends where other inputs have value profiles; unless it is from continuous mode, it "
            "was cut short",
            merger->without_value_blocks);
  if (!fails)
    return NULL;
  struct pk_error *error = pk_error_new("no profile can be merged");
  if (!bad)
    return error;
  const struct pk_error *first = merger->errors.data[0];
  error->hint = first->hint;
  pk_put_str(&error->unrecognized, pk_buffer_str(&first->unrecognized));
  if (!first->hint && !first->unrecognized.size && usable)
    error->hint = "--failure-mode=all merges the other inputs";
  return error;
}

struct pk_error *pk_iprof_merge(struct pk_merge_inputs *inputs,
                                const struct pk_iprof_merge_options *options,
                                struct pk_iprof_sum *sum) {
  PK_AUTO(merger) merger = {.inputs = inputs,
                            .options = options,
                            .sum = sum,
                            .cache = inputs->list.size > 1 ? pk_iprof_cache_new() : NULL,
                            .progress = pk_progress_start("merging", inputs->list.size)};
  PK_TRY(pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{read_input, PK_IN_PARALLEL}, {add_input, PK_IN_ORDER}},
      .context = &merger,
      .job_count = inputs->list.size,
      .scratch_size = sizeof(struct job),
      .release_scratch = release_job,
      .threads = options->threads,
      .useful_threads = USEFUL_THREADS,
  }));
  return judge(&merger);
}

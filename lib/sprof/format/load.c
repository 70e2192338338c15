// Reads several files at once, each into a profile of its own.
#include "profkit/sprof/format/read.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/io/pipeline.h"

struct loader {
  const char *const *paths;
  const struct pk_sprof_read_options *options;
  struct pk_sprof *profiles;
};

struct job {
  struct pk_input *input;
  struct pk_sprof_batch batch;
};

static void release_job(void *scratch) {
  struct job *job = scratch;
  pk_input_close(job->input);
  pk_sprof_batch_cleanup(&job->batch);
}

static struct pk_error *read_file(void *context, struct pk_job *pipeline_job) {
  const struct loader *loader = context;
  struct pk_sprof *profile = &loader->profiles[pipeline_job->index];
  struct job *job = pipeline_job->scratch;
  pk_input_close(job->input);
  pk_sprof_batch_clear(&job->batch, profile->names);
  PK_TRY(pk_input_take(pipeline_job->index ? NULL : loader->options->first,
                       loader->paths[pipeline_job->index], loader->options->recover, &job->input));
  PK_TRY(pk_sprof_read(job->input, loader->options, &job->batch));
  profile->traits = job->batch.traits;
  if (!job->input->loss)
    profile->stored_summary = job->batch.stored_summary;
  return NULL;
}

static struct pk_error *adopt_file(void *context, struct pk_job *pipeline_job) {
  const struct loader *loader = context;
  struct pk_sprof *profile = &loader->profiles[pipeline_job->index];
  struct job *job = pipeline_job->scratch;
  pk_sprof_report_reading(job->input, &job->batch, loader->options);
  pk_sprof_batch_report_merge_status(&job->batch, job->input->name);
  pk_sprof_adopt(profile, &job->batch);
  if (pk_sprof_count_mismatched(profile)) {
    PK_AUTO(pk_buffer) message = {0};
    pk_sprof_describe_mismatches(profile, pk_sprof_count_samples(profile), &message);
    pk_warn("%s: %s", job->input->name, message.data);
  }
  return NULL;
}

struct pk_error *pk_sprof_load(const char *const *paths, size_t count,
                               const struct pk_sprof_read_options *options, unsigned threads,
                               struct pk_sprof *profiles) {
  PK_TRY(pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{read_file, PK_IN_PARALLEL}, {adopt_file, PK_IN_ORDER}},
      .context = &(struct loader){paths, options, profiles},
      .job_count = count,
      .scratch_size = sizeof(struct job),
      .release_scratch = release_job,
      .threads = threads,
  }));
  bool any_md5 = false;
  for (size_t i = 0; i < count; i++)
    any_md5 |= profiles[i].traits.is_md5;
  for (size_t i = 0; i < count && any_md5; i++)
    pk_sprof_hash_names(&profiles[i]);
  for (size_t i = 0; i < count; i++)
    if (profiles[i].traits.has_source_files)
      pk_sprof_settle_source_files(&profiles[i], PK_SPROF_NEEDED_FILES);
  return NULL;
}

#include "profkit/sprof/merge.h"

#include "profkit/sprof/read.h"
#include "profkit/support/diagnostics.h"
#include "profkit/support/pipeline.h"

// Folding is serial, and takes about a quarter of the time.
enum { USEFUL_THREADS = 4 };

struct merger {
  const struct pk_sprof_inputs *inputs;
  const struct pk_sprof_merge_options *options;
  struct pk_sprof *profile;
  PK_VECTOR(uint32_t) hash_plus_one_by_name;
  size_t folded; // inputs that had any frames
  const char *flow_sensitive_input, *flow_insensitive_input;
  struct pk_progress progress;
};

static void merger_cleanup(struct merger *merger) {
  free(merger->hash_plus_one_by_name.data);
  pk_progress_cleanup(&merger->progress);
}

struct job {
  struct pk_input *input;
  struct pk_sprof_batch batch;
};

static void release_job(void *scratch) {
  struct job *job = scratch;
  pk_input_close(job->input);
  pk_sprof_batch_cleanup(&job->batch);
}

static void apply_weight(struct pk_sprof_batch *batch, uint64_t weight) {
  PK_FOR_EACH (function, batch->functions) {
    struct pk_sprof_entry *frame = pk_sprof_batch_frame(batch, function);
    uint64_t *head = &PK_SPROF_DETAILS(frame).head;
    bool overflow = false;
    frame->count = pk_multiply_saturating(frame->count, weight, &overflow);
    *head = pk_multiply_saturating(*head, weight, &overflow);
    PK_SPROF_FOR_ALL (entry, frame)
      entry->count = pk_multiply_saturating(entry->count, weight, &overflow);
    if (overflow && !function->trouble)
      function->trouble = PK_SPROF_OVERFLOW;
  }
}

static struct pk_error *read_input(void *context, struct pk_job *pipeline_job) {
  const struct merger *merger = context;
  const struct pk_sprof_input *source = &merger->inputs->data[pipeline_job->index];
  struct job *job = pipeline_job->scratch;
  pk_input_close(job->input);
  pk_sprof_batch_clear(&job->batch, merger->profile->names);
  PK_TRY(pk_input_open(source->path, merger->options->recover, &job->input));
  PK_TRY(pk_sprof_read(job->input, &job->batch));
  if (source->weight != 1)
    apply_weight(&job->batch, source->weight);
  return NULL;
}

static uint32_t name_as_hash(void *context, uint32_t name) {
  struct merger *merger = context;
  struct pk_sprof *profile = merger->profile;
  PK_COVER(merger->hash_plus_one_by_name, name);
  uint32_t *hash_plus_one = &merger->hash_plus_one_by_name.data[name];
  if (!*hash_plus_one) {
    *hash_plus_one = pk_sprof_intern_hash(profile->names, pk_sprof_hash(profile->names, name)) + 1;
    profile->traits.has_unique_suffix |=
        pk_sprof_has_unique_suffix(pk_sprof_name(profile->names, name));
  }
  return *hash_plus_one - 1;
}

static void hash_names(struct merger *merger, struct pk_sprof_batch *batch) {
  pk_sprof_batch_rename(batch, name_as_hash, merger);
  pk_sprof_batch_normalize(batch, PK_SPROF_FIRST_ATTRIBUTES);
}

// Names can only meet hashes as hashes.
static void match_names(struct merger *merger, struct pk_sprof_batch *batch) {
  struct pk_sprof *profile = merger->profile;
  if (profile->traits.is_md5 && !batch->traits.is_md5) {
    hash_names(merger, batch);
  } else if (!profile->traits.is_md5 && batch->traits.is_md5) {
    PK_AUTO(pk_sprof_batch) earlier = {0};
    pk_sprof_unfold(profile, &earlier);
    hash_names(merger, &earlier);
    pk_sprof_fold(profile, &earlier);
    profile->traits.is_md5 = true;
  }
}

static struct pk_error *unite_traits(struct merger *merger, const struct pk_sprof_traits *added,
                                     const char *path) {
  struct pk_sprof_traits *traits = &merger->profile->traits;
  const char *conflict = NULL;
  if (merger->folded && traits->is_probe_based != added->is_probe_based)
    conflict = "probe-based profile with non-probe-based";
  else if (merger->folded && traits->is_context_sensitive != added->is_context_sensitive)
    conflict = "CS profile with non-CS";
  if (conflict)
    return pk_error_new("cannot merge %s profile: %s differs from the inputs before it", conflict,
                        path);
  traits->is_context_sensitive = added->is_context_sensitive;
  traits->is_probe_based = added->is_probe_based;
  traits->is_flow_sensitive |= added->is_flow_sensitive;
  traits->is_preinlined |= added->is_preinlined;
  traits->is_partial |= added->is_partial;
  traits->has_unique_suffix |= added->is_md5 && added->has_unique_suffix;
  const char **example =
      added->is_flow_sensitive ? &merger->flow_sensitive_input : &merger->flow_insensitive_input;
  *example = *example ? *example : path;
  return NULL;
}

static void report_trouble(const struct pk_sprof_batch *batch, const char *file) {
  PK_AUTO(pk_buffer) key = {0};
  PK_FOR_EACH (function, batch->functions) {
    if (!function->trouble)
      continue;
    key.size = 0;
    pk_sprof_put_key(&key, batch->names, batch->traits.is_context_sensitive,
                     pk_sprof_batch_frame(batch, function)->key);
    pk_notify("%s: %.*s: %s", file, (int)key.size, pk_buffer_str(&key).data,
              function->trouble == PK_SPROF_OVERFLOW ? "Counter overflow"
                                                     : "Function hash mismatch");
  }
}

static struct pk_error *fold_input(void *context, struct pk_job *pipeline_job) {
  struct merger *merger = context;
  struct job *job = pipeline_job->scratch;
  pk_input_report_loss(job->input);
  // A profile without frames fits any other, but on its own it keeps its flags.
  if (job->batch.functions.size || merger->inputs->size == 1) {
    PK_TRY(
        unite_traits(merger, &job->batch.traits, merger->inputs->data[pipeline_job->index].path));
    match_names(merger, &job->batch);
    merger->folded++;
  }
  pk_sprof_fold(merger->profile, &job->batch);
  report_trouble(&job->batch, job->input->name);
  pk_progress_advance(&merger->progress, 1);
  return NULL;
}

struct pk_error *pk_sprof_merge(const struct pk_sprof_inputs *inputs,
                                const struct pk_sprof_merge_options *options,
                                struct pk_sprof *profile) {
  PK_AUTO(merger) merger = {inputs, options, profile,
                            .progress = pk_progress_start("merging", inputs->size)};
  PK_TRY(pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{read_input, PK_IN_PARALLEL}, {fold_input, PK_IN_ORDER}},
      .context = &merger,
      .job_count = inputs->size,
      .scratch_size = sizeof(struct job),
      .release_scratch = release_job,
      .threads = options->threads,
      .useful_threads = USEFUL_THREADS,
  }));
  if (merger.flow_sensitive_input && merger.flow_insensitive_input)
    pk_warn("%s has flow-sensitive (FS) discriminators and %s does not; the result is marked FS",
            merger.flow_sensitive_input, merger.flow_insensitive_input);
  return NULL;
}

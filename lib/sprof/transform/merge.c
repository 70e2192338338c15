#include "profkit/sprof/transform/merge.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/io/pipeline.h"
#include "profkit/support/io/reader.h"
#include "remap.h"

// Folding is serial, and takes about a quarter of the time.
enum { USEFUL_THREADS = 4 };

struct merger {
  struct pk_merge_inputs *inputs;
  const struct pk_sprof_merge_options *options;
  struct pk_sprof *profile;
  struct pk_sprof_remapping remapping;
  struct pk_sprof_hasher hasher;

  // --normalize reads its inputs twice. The first pass finds the largest total, keeps a copy of
  // each input that is a pipe, and stamps each file so that a change is noticed.
  uint64_t largest_total;
  struct pk_input **kept_inputs; // by input
  struct pk_stamp *stamps;       // by input

  size_t readable, folded; // inputs; the second counts those that had any frames
  const char *flow_sensitive_input, *flow_insensitive_input;
  struct pk_progress progress;
};

static void merger_cleanup(struct merger *merger) {
  pk_sprof_remapping_cleanup(&merger->remapping);
  pk_sprof_hasher_cleanup(&merger->hasher);
  for (size_t i = 0; merger->kept_inputs && i < merger->inputs->list.size; i++)
    pk_input_close(merger->kept_inputs[i]);
  free((void *)merger->kept_inputs);
  free(merger->stamps);
  pk_progress_cleanup(&merger->progress);
}

struct job {
  struct pk_input *input;
  struct pk_sprof_batch batch;
  struct pk_error *error; // why the input is left out
  bool is_other_kind;     // it is no profile at all, rather than a damaged one
};

static void release_job(void *scratch) {
  struct job *job = scratch;
  pk_input_close(job->input);
  pk_sprof_batch_cleanup(&job->batch);
  pk_error_free(job->error);
}

static struct pk_error *open_input(const struct merger *merger, size_t index,
                                   struct pk_input **input) {
  *input = merger->kept_inputs[index];
  merger->kept_inputs[index] = NULL;
  if (*input)
    return NULL;
  const char *path = merger->inputs->list.data[index].path;
  bool recover = merger->options->read.recover;
  return merger->stamps[index].inode ? pk_input_reopen(path, recover, &merger->stamps[index], input)
                                     : pk_input_open(path, recover, input);
}

static struct pk_error *read_input(void *context, struct pk_job *pipeline_job) {
  const struct merger *merger = context;
  const struct pk_sprof_merge_options *options = merger->options;
  struct job *job = pipeline_job->scratch;
  pk_input_close(job->input);
  pk_error_free(job->error);
  pk_sprof_batch_clear(&job->batch, merger->profile->names);
  job->batch.prefers_hottest = options->mismatch_rule == PK_SPROF_KEEP_HOTTEST;
  job->error = open_input(merger, pipeline_job->index, &job->input);
  if (!job->error)
    job->error = pk_sprof_read(job->input, &options->read, &job->batch);
  const struct pk_merge_input *input = &merger->inputs->list.data[pipeline_job->index];
  job->is_other_kind = job->error && options->skips_other_kinds && input->is_from_folder &&
                       pk_sprof_is_other_kind(input->path, job->error);
  if (job->is_other_kind || options->failure_mode != PK_FAIL_ON_ANY)
    return NULL;
  struct pk_error *error = job->error;
  job->error = NULL;
  return error;
}

static uint64_t add_totals(const struct pk_sprof_batch *batch) {
  uint64_t total = 0;
  PK_FOR_EACH (function, batch->functions)
    total = pk_add_capped(total, pk_sprof_batch_frame(batch, function)->count);
  return total;
}

static struct pk_error *note_total(void *context, struct pk_job *pipeline_job) {
  struct merger *merger = context;
  struct job *job = pipeline_job->scratch;
  if (!job->error)
    merger->largest_total = PK_MAX(merger->largest_total, add_totals(&job->batch));
  const char *path = merger->inputs->list.data[pipeline_job->index].path;
  if (job->input->is_file && strcmp(path, "-") != 0) {
    merger->stamps[pipeline_job->index] = job->input->stamp;
  } else if (job->input->spool) {
    merger->kept_inputs[pipeline_job->index] = job->input;
    job->input = NULL;
  }
  return NULL;
}

struct scale {
  uint64_t numerator, denominator, weight;
};

static inline uint64_t scale_count(uint64_t count, struct scale scale, bool *overflow) {
  if (scale.numerator != scale.denominator) {
    pk_u128 scaled = pk_divide_rounded((pk_u128)count * scale.numerator, scale.denominator);
    *overflow |= scaled > UINT64_MAX;
    count = (uint64_t)PK_MIN(scaled, UINT64_MAX);
  }
  return pk_multiply_saturating(count, scale.weight, overflow);
}

static void scale_batch(struct pk_sprof_batch *batch, struct scale scale) {
  bool is_capped = false;
  batch->mismatches.functions = scale_count(batch->mismatches.functions, scale, &is_capped);
  batch->mismatches.inlinees = scale_count(batch->mismatches.inlinees, scale, &is_capped);
  PK_FOR_EACH (function, batch->functions) {
    struct pk_sprof_entry *frame = pk_sprof_batch_frame(batch, function);
    bool overflow = false;
    frame->count = scale_count(frame->count, scale, &overflow);
    PK_SPROF_DETAILS(frame).head = scale_count(PK_SPROF_DETAILS(frame).head, scale, &overflow);
    PK_SPROF_FOR_ALL (entry, frame)
      entry->count = scale_count(entry->count, scale, &overflow);
    if (overflow && !function->merge_status)
      function->merge_status = PK_SPROF_OVERFLOW;
  }
}

static struct pk_error *prepare_input(void *context, struct pk_job *pipeline_job) {
  const struct merger *merger = context;
  struct job *job = pipeline_job->scratch;
  if (job->error)
    return NULL;
  struct scale scale = {.weight = merger->inputs->list.data[pipeline_job->index].weight};
  scale.denominator = merger->options->normalize ? add_totals(&job->batch) : 0;
  scale.numerator = scale.denominator ? merger->largest_total : 0;
  pk_sprof_remap(&merger->remapping, &job->batch);
  if (scale.weight != 1 || scale.numerator != scale.denominator)
    scale_batch(&job->batch, scale);
  if (merger->options->drop_symbol_lists)
    job->batch.symbol_list.size = 0;
  return NULL;
}

static struct pk_error *unite_traits(struct merger *merger, const struct pk_sprof_traits *added,
                                     const char *path) {
  struct pk_sprof_traits *traits = &merger->profile->traits;
  if (!merger->folded) {
    traits->is_context_sensitive = added->is_context_sensitive;
    traits->is_probe_based = added->is_probe_based;
  }
  struct pk_error *error = pk_sprof_unite_traits(traits, added);
  if (error) {
    pk_put_format(&error->message, ": %s differs from the inputs before it", path);
    return error;
  }
  const char **example =
      added->is_flow_sensitive ? &merger->flow_sensitive_input : &merger->flow_insensitive_input;
  *example = *example ? *example : path;
  return NULL;
}

static struct pk_error *refuse_mismatch(const struct pk_sprof_batch *batch, const char *file) {
  PK_FOR_EACH (function, batch->functions) {
    if (function->merge_status != PK_SPROF_CHECKSUM_MISMATCH)
      continue;
    PK_AUTO(pk_buffer) key = {0};
    pk_sprof_put_key(&key, batch->names, batch->traits.is_context_sensitive,
                     pk_sprof_batch_frame(batch, function)->key);
    return pk_error_new("%s: %.*s: Function hash mismatch", file, PK_EXCERPT(pk_buffer_str(&key)));
  }
  return NULL;
}

static struct pk_error *fold_input(void *context, struct pk_job *pipeline_job) {
  struct merger *merger = context;
  struct pk_sprof *profile = merger->profile;
  struct job *job = pipeline_job->scratch;
  struct pk_sprof_batch *batch = &job->batch;
  pk_progress_advance(&merger->progress, 1);
  struct pk_merge_input *input = &merger->inputs->list.data[pipeline_job->index];
  input->is_incomplete = job->error || job->input->loss;
  if (job->is_other_kind) {
    pk_merge_inputs_skip(merger->inputs, PK_SKIP_OTHER_KIND, input->path);
    return NULL;
  }
  if (job->error) {
    pk_warn("%s; this input is left out", job->error->message.data);
    return NULL;
  }
  merger->readable++;
  pk_sprof_report_reading(job->input, batch, &merger->options->read);
  if (merger->options->is_strict && batch->traits.is_md5 && merger->remapping.has_rules)
    return pk_error_new("%s has MD5 names, which --remapping-file cannot rename; remap the other "
                        "inputs in a merge of their own",
                        job->input->name);
  // A profile without frames fits any other, but on its own it keeps its flags.
  if (batch->functions.size || merger->inputs->list.size == 1) {
    // Once any input has MD5 names, all names are hashed so that they can be matched.
    if (batch->traits.is_md5)
      pk_sprof_hash_names(profile);
    else if (profile->traits.is_md5)
      pk_sprof_batch_hash_names(batch, &merger->hasher);
    PK_TRY(unite_traits(merger, &batch->traits, input->path));
    merger->folded++;
  }
  // Frames that grow leave their old room in an adopted batch unused.
  bool adopts = merger->inputs->list.size == 1;
  if (!adopts)
    pk_sprof_fold(profile, batch);
  if (merger->options->mismatch_rule == PK_SPROF_REFUSE_MISMATCH)
    PK_TRY(refuse_mismatch(batch, job->input->name));
  pk_sprof_batch_report_merge_status(batch, job->input->name);
  if (adopts)
    pk_sprof_adopt(profile, batch);
  return NULL;
}

static struct pk_error *add_symbol(void *context, struct pk_str line) {
  if (line.data[0] != '#')
    pk_sprof_add_symbol(context, line);
  return NULL;
}

static bool is_given(const char *path) { return path && *path; }

struct pk_error *pk_sprof_merge(struct pk_merge_inputs *inputs,
                                const struct pk_sprof_merge_options *options,
                                struct pk_sprof *profile) {
  PK_AUTO(merger) merger = {.inputs = inputs,
                            .options = options,
                            .profile = profile,
                            .remapping.names = profile->names,
                            .kept_inputs = PK_NEW(struct pk_input *, inputs->list.size),
                            .stamps = PK_NEW(struct pk_stamp, inputs->list.size),
                            .progress = pk_progress_start("merging", inputs->list.size)};
  if (is_given(options->remapping_file))
    PK_TRY(pk_sprof_remapping_read(&merger.remapping, options->remapping_file));
  if (is_given(options->symbol_list_file))
    PK_TRY(pk_read_lines(options->symbol_list_file, add_symbol, profile));
  profile->keeps_checksum_variants = options->mismatch_rule == PK_SPROF_KEEP_HOTTEST;

  struct pk_pipeline pipeline = {
      .stages = {{read_input, PK_IN_PARALLEL}, {note_total, PK_IN_ORDER}},
      .context = &merger,
      .job_count = inputs->list.size,
      .scratch_size = sizeof(struct job),
      .release_scratch = release_job,
      .threads = options->threads,
      .useful_threads = USEFUL_THREADS,
  };
  if (options->normalize)
    PK_TRY(pk_pipeline_run(&pipeline));
  pipeline.stages[1] = (struct pk_stage){prepare_input, PK_IN_PARALLEL};
  pipeline.stages[2] = (struct pk_stage){fold_input, PK_IN_ORDER};
  PK_TRY(pk_pipeline_run(&pipeline));

  if (!merger.readable && options->failure_mode != PK_NEVER_FAIL)
    return pk_error_new("no profile can be merged");
  if (options->is_strict && merger.folded)
    PK_TRY(pk_sprof_check_read_options(&options->read, profile->traits.is_flow_sensitive));
  pk_sprof_keep_hottest_variants(profile);
  if (profile->traits.has_source_files)
    pk_sprof_settle_source_files(profile, PK_SPROF_COMPLETE_FILES);
  if (merger.flow_sensitive_input && merger.flow_insensitive_input)
    pk_warn("%s has flow-sensitive (FS) discriminators and %s does not; the result is marked FS",
            merger.flow_sensitive_input, merger.flow_insensitive_input);
  return NULL;
}

struct pk_error *pk_sprof_judge_mismatches(const struct pk_sprof *profile, uint64_t samples,
                                           int rule) {
  uint64_t mismatched = pk_sprof_count_mismatched(profile);
  if (!mismatched)
    return NULL;
  PK_AUTO(pk_buffer) message = {0};
  pk_sprof_describe_mismatches(profile, samples, &message);
  if (rule == PK_SPROF_REFUSE_MISMATCH)
    return pk_error_new("%s", message.data);
  if (rule == PK_SPROF_KEEP_FIRST_IF_FEW && mismatched > samples / 10)
    return pk_error_new(
        "%s; choose which to keep with --on-mismatch=first or --on-mismatch=hottest", message.data);
  pk_warn("%s", message.data);
  return NULL;
}

#include "formats.h"

#include "profkit/llvm/bridge.h"
#include "profkit/support/pipeline.h"

const char *const pk_sprof_pass_names[] = {"Base", "Pass1", "Pass2", "Pass3", "PassLast", NULL};

bool pk_sprof_recognize(struct pk_str head) {
  char newline = pk_str_contains(head, PK_STR("\n")) ? '\n' : '\r';
  return pk_sprof_is_binary(head) || pk_sprof_is_gcc(head) || pk_sprof_is_text(head, newline);
}

static struct pk_error *read_any_format(struct pk_input *input, const char *only_function,
                                        struct pk_sprof_batch *batch) {
  if (pk_sprof_is_binary(pk_buffer_str(&input->head)))
    return pk_sprof_read_binary(input, only_function, batch);
  if (pk_sprof_is_gcc(pk_buffer_str(&input->head)))
    return pk_sprof_read_gcc(input, batch);
  PK_TRY(pk_input_decode_text(input));
  return pk_sprof_read_text(input, batch);
}

struct pk_error *pk_sprof_read(struct pk_input *input, const struct pk_sprof_read_options *options,
                               struct pk_sprof_batch *batch) {
  PK_TRY(read_any_format(input, options->only_function, batch));
  batch->traits.is_flow_sensitive |= options->assumes_flow_sensitive && !batch->has_stored_traits;
  if (batch->traits.is_flow_sensitive && options->discriminator_pass != PK_SPROF_LAST_PASS)
    pk_sprof_batch_cut_discriminators(batch, 8 + 6 * (unsigned)options->discriminator_pass);
  pk_sprof_batch_normalize(batch, PK_SPROF_LAST_GIVEN_ATTRIBUTES);
  PK_FOR_EACH (function, batch->functions) {
    if (function->trouble != PK_SPROF_OVERFLOW)
      continue;
    PK_AUTO(pk_buffer) key = {0};
    pk_sprof_put_key(&key, batch->names, batch->traits.is_context_sensitive,
                     pk_sprof_batch_frame(batch, function)->key);
    return pk_error_new("%s: Counter overflow: the repeated entries of %.*s add up to more than "
                        "64 bits",
                        input->name, PK_EXCERPT(pk_buffer_str(&key)));
  }
  return NULL;
}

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

static struct pk_error *load_file(void *context, struct pk_job *pipeline_job) {
  const struct loader *loader = context;
  struct pk_sprof *profile = &loader->profiles[pipeline_job->index];
  struct job *job = pipeline_job->scratch;
  pk_input_close(job->input);
  pk_sprof_batch_clear(&job->batch, profile->names);
  PK_TRY(pk_input_open(loader->paths[pipeline_job->index], loader->options->recover, &job->input));
  PK_TRY(pk_sprof_read(job->input, loader->options, &job->batch));
  pk_sprof_fold(profile, &job->batch);
  profile->traits = job->batch.traits;
  if (!job->input->loss)
    profile->stored_summary = job->batch.stored_summary;
  return NULL;
}

static struct pk_error *report_on_file(void *context, struct pk_job *pipeline_job) {
  (void)context;
  const struct job *job = pipeline_job->scratch;
  pk_input_report_loss(job->input);
  pk_sprof_batch_report_trouble(&job->batch, job->input->name);
  return NULL;
}

struct pk_error *pk_sprof_load(const char *const *paths, size_t count,
                               const struct pk_sprof_read_options *options, unsigned threads,
                               struct pk_sprof *profiles) {
  PK_TRY(pk_pipeline_run(&(struct pk_pipeline){
      .stages = {{load_file, PK_IN_PARALLEL}, {report_on_file, PK_IN_ORDER}},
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
  return NULL;
}

static struct pk_str without_brackets(const char *query) {
  struct pk_str text = pk_str_of(query);
  bool has_brackets = text.size >= 2 && query[0] == '[' && query[text.size - 1] == ']';
  return has_brackets ? (struct pk_str){query + 1, text.size - 2} : text;
}

struct pk_str pk_sprof_query_leaf(const char *query) {
  struct pk_str text = without_brackets(query);
  for (const char *separator; (separator = memmem(text.data, text.size, " @ ", 3));)
    text = pk_str_between(separator + 3, pk_str_end(text));
  return text;
}

bool pk_sprof_name_matches(struct pk_str name, struct pk_str wanted) {
  if (!pk_sprof_is_hash(name))
    return pk_str_equal(name, wanted);
  uint64_t hash;
  if (!pk_parse_u64(wanted, &hash))
    hash = pk_llvm_md5(wanted.data, wanted.size);
  return pk_load64(name.data + 1, true) == hash;
}

bool pk_sprof_key_matches(const struct pk_sprof *profile, const struct pk_sprof_entry *frame,
                          const char *query) {
  struct pk_str name = pk_sprof_name(profile->names, frame->name);
  if (pk_sprof_name_matches(name, pk_str_of(query)))
    return true;
  if (!profile->traits.is_context_sensitive ||
      !pk_sprof_name_matches(name, pk_sprof_query_leaf(query)))
    return false;
  struct pk_str rest = without_brackets(query);
  struct pk_sprof_context context = pk_sprof_context(profile->names, (uint32_t)frame->key);
  PK_AUTO(pk_buffer) suffix = {0};
  for (const struct pk_sprof_call *call = context.data; call < &PK_LAST(context); call++) {
    suffix.size = 0;
    pk_sprof_put_call_site(&suffix, call);
    const char *end = memmem(rest.data, rest.size, suffix.data, suffix.size);
    if (!end || !pk_sprof_name_matches(pk_sprof_name(profile->names, call->name),
                                       pk_str_between(rest.data, end)))
      return false;
    rest = pk_str_between(end + suffix.size, pk_str_end(rest));
  }
  return pk_sprof_name_matches(name, rest);
}

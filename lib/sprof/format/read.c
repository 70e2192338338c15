// An input may hold several profiles in a row, as `cat` joins them. They add up as if they had been
// given one by one.
#include "formats.h"

#include "profkit/support/base/diagnostics.h"

const char *const pk_sprof_pass_names[] = {"Base", "Pass1", "Pass2", "Pass3", "PassLast", NULL};

bool pk_sprof_recognize(struct pk_str head) {
  char newline = pk_str_contains(head, PK_STR("\n")) ? '\n' : '\r';
  return pk_sprof_has_magic(head) || pk_sprof_is_text(head, newline);
}

static void pk_sprof_source_cleanup(struct pk_sprof_source *source) {
  pk_buffer_cleanup(&source->bytes);
}

static struct pk_error *read_profile(struct pk_sprof_source *source, struct pk_str head,
                                     const struct pk_sprof_read_options *options,
                                     struct pk_sprof_batch *batch) {
  if (pk_sprof_is_binary(head)) {
    PK_TRY(pk_sprof_read_binary(source, options, batch));
  } else if (pk_sprof_is_gcc(head)) {
    PK_TRY(pk_sprof_read_gcc(source, batch));
  } else {
    PK_TRY(source->offset ? NULL : pk_input_decode_text(source->input));
    PK_TRY(pk_sprof_read_text(source, batch));
  }
  batch->traits.is_flow_sensitive |= options->assumes_flow_sensitive && !batch->has_stored_traits;
  if (batch->traits.is_flow_sensitive && options->discriminator_pass != PK_SPROF_LAST_PASS)
    pk_sprof_batch_cut_discriminators(batch, 8 + 6 * (unsigned)options->discriminator_pass);
  pk_sprof_batch_normalize(batch, PK_SPROF_LAST_GIVEN_ATTRIBUTES);
  return NULL;
}

static struct pk_error *join(struct pk_sprof_batch *batch, struct pk_sprof_batch *added,
                             struct pk_sprof_hasher *hasher) {
  // A profile without frames fits any other.
  if (!batch->functions.size) {
    batch->traits = added->functions.size ? added->traits : batch->traits;
  } else if (added->functions.size) {
    if (batch->traits.is_md5 != added->traits.is_md5)
      pk_sprof_batch_hash_names(batch->traits.is_md5 ? added : batch, hasher);
    PK_TRY(pk_sprof_unite_traits(&batch->traits, &added->traits));
  }
  pk_sprof_batch_append(batch, added);
  pk_sprof_batch_condense(batch, PK_SPROF_FIRST_ATTRIBUTES);
  batch->stored_summary.cutoff_count = 0;
  return NULL;
}

// Line ends and zeros, as editors and block devices append them, hold no samples.
static struct pk_error *report_stray_bytes(struct pk_input *input, struct pk_str rest) {
  bool is_padding = true;
  for (size_t i = 0; i < rest.size && is_padding; i++)
    is_padding = !rest.data[i] || rest.data[i] == '\n' || pk_is_blank(rest.data[i]);
  struct pk_error *error = pk_input_at_offset(
      input, input->size - rest.size,
      pk_error_new("the profile is followed by %zu byte%s of %s", rest.size, pk_plural(rest.size),
                   is_padding ? "padding" : "something else"));
  if (!is_padding)
    return pk_input_cut_short(input, rest.size, error);
  // A loss that is already noted matters more.
  if (input->loss)
    pk_error_free(error);
  else
    input->loss = error;
  return NULL;
}

static struct pk_error *read_further_profiles(struct pk_sprof_source *source,
                                              const struct pk_sprof_read_options *options,
                                              struct pk_sprof_batch *batch) {
  struct pk_str bytes = pk_sprof_source_bytes(source);
  PK_TRY(pk_sprof_source_load(source, bytes));
  PK_AUTO(pk_sprof_batch) added = {.prefers_hottest = batch->prefers_hottest};
  PK_AUTO(pk_sprof_hasher) hasher = {0};
  while (source->offset < bytes.size) {
    uint64_t start = source->offset;
    struct pk_str rest = pk_str_skip(bytes, start);
    if (!pk_sprof_has_magic(rest) && !pk_sprof_is_text(rest, '\n')) {
      PK_TRY(report_stray_bytes(source->input, rest));
      break;
    }
    pk_sprof_batch_clear(&added, batch->names);
    PK_TRY(read_profile(source, rest, options, &added));
    PK_TRY(pk_input_at_offset(source->input, start, join(batch, &added, &hasher)));
  }
  pk_sprof_batch_normalize(batch, PK_SPROF_FIRST_ATTRIBUTES);
  return NULL;
}

struct pk_error *pk_sprof_read(struct pk_input *input, const struct pk_sprof_read_options *options,
                               struct pk_sprof_batch *batch) {
  PK_AUTO(pk_sprof_source) source = {input};
  PK_TRY(read_profile(&source, pk_buffer_str(&input->head), options, batch));
  if (source.offset < input->size)
    PK_TRY(read_further_profiles(&source, options, batch));
  PK_FOR_EACH (function, batch->functions) {
    if (function->merge_status != PK_SPROF_OVERFLOW)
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

void pk_sprof_report_reading(const struct pk_input *input, const struct pk_sprof_batch *batch,
                             const struct pk_sprof_read_options *options) {
  pk_input_report_loss(input);
  if (!batch->functions.size && !options->only_function)
    pk_warn("%s: the profile has no functions; check that it was made with the binary that was "
            "sampled, and that this has debug information",
            input->name);
  if (batch->traits.is_partly_flow_sensitive)
    pk_warn("%s joins profiles with and without flow-sensitive (FS) discriminators; the result is "
            "marked FS",
            input->name);
}

struct pk_error *pk_sprof_check_read_options(const struct pk_sprof_read_options *options,
                                             bool is_any_flow_sensitive) {
  if (is_any_flow_sensitive)
    return NULL;
  if (options->assumes_flow_sensitive)
    return pk_error_new("--profile-isfs does not apply to extbinary, which says itself whether it "
                        "is flow-sensitive; leave it out");
  if (options->discriminator_pass != PK_SPROF_LAST_PASS)
    return pk_error_new("--fs-discriminator-pass needs a flow-sensitive profile; --profile-isfs "
                        "takes text and binary ones as such");
  return NULL;
}

#include "formats.h"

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

#include "formats.h"

bool pk_sprof_recognize(struct pk_str head) {
  return pk_sprof_is_binary(head) || pk_sprof_is_text(head, '\n');
}

static struct pk_error *read_any_format(struct pk_input *input, struct pk_sprof_batch *batch) {
  if (pk_sprof_is_binary(pk_buffer_str(&input->head)))
    return pk_sprof_read_binary(input, batch);
  PK_TRY(pk_input_decode_text(input));
  return pk_sprof_read_text(input, batch);
}

struct pk_error *pk_sprof_read(struct pk_input *input, struct pk_sprof_batch *batch) {
  PK_TRY(read_any_format(input, batch));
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

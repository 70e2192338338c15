// The readers of the single formats. They leave the batch to be normalized.
#ifndef PROFKIT_LIB_SPROF_FORMATS_H
#define PROFKIT_LIB_SPROF_FORMATS_H

#include "profkit/sprof/read.h"

// In text, an inlinee's hash follows this, since a digit there would start a body line.
#define PK_SPROF_HASH_PREFIX "md5."

bool pk_sprof_is_text(struct pk_str head, char newline);
struct pk_error *pk_sprof_read_text(struct pk_input *input, struct pk_sprof_batch *batch);

static inline struct pk_error *pk_sprof_too_deep(const char *what) {
  return pk_error_new("%s is more than %d levels deep", what, PK_SPROF_MAX_DEPTH);
}

bool pk_sprof_is_binary(struct pk_str head);
struct pk_error *pk_sprof_read_binary(struct pk_input *input, const char *only_function,
                                      struct pk_sprof_batch *batch);

bool pk_sprof_is_gcc(struct pk_str head);
struct pk_error *pk_sprof_read_gcc(struct pk_input *input, struct pk_sprof_batch *batch);

#endif

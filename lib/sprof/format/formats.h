// The readers of the single formats. Each reads the profile at the source's offset, moves the
// offset past it, and leaves the batch to be normalized.
#ifndef PROFKIT_LIB_SPROF_FORMAT_FORMATS_H
#define PROFKIT_LIB_SPROF_FORMAT_FORMATS_H

#include "profkit/sprof/format/read.h"

// An input, which may hold several profiles in a row.
struct pk_sprof_source {
  struct pk_input *input;
  uint64_t offset;
  struct pk_buffer bytes; // has room for the input; only the parts that are needed are read into it
  bool is_loaded;         // all of it is there
};

// Reads a part of `bytes` from the input.
static inline struct pk_error *pk_sprof_source_load(struct pk_sprof_source *source,
                                                    struct pk_str part) {
  if (source->is_loaded)
    return NULL;
  source->is_loaded = part.size == source->input->size;
  return pk_input_read(source->input, (uint64_t)(part.data - source->bytes.data), (char *)part.data,
                       part.size);
}

// All of the input's bytes, of which at least the head is loaded.
static inline struct pk_str pk_sprof_source_bytes(struct pk_sprof_source *source) {
  if (!source->bytes.size) {
    pk_copy(pk_buffer_reserve(&source->bytes, source->input->size),
            pk_buffer_str(&source->input->head));
    source->bytes.size = source->input->size;
  }
  return pk_buffer_str(&source->bytes);
}

// In text, an inlinee's hash follows this, since a digit there would start a body line.
#define PK_SPROF_HASH_PREFIX "md5."

bool pk_sprof_is_text(struct pk_str head, char newline);
struct pk_error *pk_sprof_read_text(struct pk_sprof_source *source, struct pk_sprof_batch *batch);

static inline struct pk_error *pk_sprof_too_deep(const char *what) {
  return pk_error_new("%s is more than %d levels deep", what, PK_SPROF_MAX_DEPTH);
}

bool pk_sprof_is_binary(struct pk_str head);
struct pk_error *pk_sprof_read_binary(struct pk_sprof_source *source,
                                      const struct pk_sprof_read_options *options,
                                      struct pk_sprof_batch *batch);

bool pk_sprof_is_gcc(struct pk_str head);
struct pk_error *pk_sprof_read_gcc(struct pk_sprof_source *source, struct pk_sprof_batch *batch);

static inline bool pk_sprof_has_magic(struct pk_str head) {
  return pk_sprof_is_binary(head) || pk_sprof_is_gcc(head);
}

// The error for an input that is no sample profile, with a hint if it is often taken for one.
struct pk_error *pk_sprof_unrecognized(const struct pk_input *input);

#endif

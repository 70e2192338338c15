// What the writers of the single formats are given.
#ifndef PROFKIT_LIB_SPROF_FORMAT_WRITERS_H
#define PROFKIT_LIB_SPROF_FORMAT_WRITERS_H

#include "profkit/sprof/format/write.h"

enum pk_sprof_role {
  PK_SPROF_AS_FUNCTION = 1,
  PK_SPROF_AS_INLINEE = 2,
  PK_SPROF_AS_CALLEE = 4,
  PK_SPROF_AS_VTABLE = 8,
  PK_SPROF_AS_CALLER = 16, // in a context
  PK_SPROF_AS_LEAF = 32,
};

struct pk_sprof_content {
  const struct pk_sprof *profile;
  const struct pk_sprof_write_options *options;
  struct pk_sprof_frames frames; // ranked; borrowed
  uint8_t *roles;                // by name; 0 for one that is not used
  uint32_t name_count;
  bool has_vtables, has_attributes, has_inlinee_metadata;
  bool is_trial; // a writer whose work is costly then leaves all of the file pending
};

// Of the first `count` frames.
struct pk_sprof_content pk_sprof_survey(const struct pk_sprof *profile,
                                        const struct pk_sprof_write_options *options,
                                        struct pk_sprof_frames frames, size_t count);

static inline void pk_sprof_content_cleanup(struct pk_sprof_content *content) {
  free(content->roles);
}

typedef struct pk_error *pk_sprof_writer(const struct pk_sprof_content *content,
                                         struct pk_output *output);

// Cuts the content down to the hottest functions that fit in the size limit, and writes those.
struct pk_error *pk_sprof_write_within_limit(struct pk_sprof_content *content,
                                             pk_sprof_writer *write, struct pk_output *output);

struct pk_error *pk_sprof_write_text(const struct pk_sprof_content *content,
                                     struct pk_output *output);
struct pk_error *pk_sprof_write_extbinary(const struct pk_sprof_content *content,
                                          struct pk_output *output);
struct pk_error *pk_sprof_write_binary(const struct pk_sprof_content *content,
                                       struct pk_output *output);
struct pk_error *pk_sprof_write_gcc(const struct pk_sprof_content *content,
                                    struct pk_output *output);

#endif

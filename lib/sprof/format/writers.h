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
};

struct pk_error *pk_sprof_write_text(const struct pk_sprof_content *content,
                                     struct pk_output *output);
struct pk_error *pk_sprof_write_extbinary(const struct pk_sprof_content *content,
                                          struct pk_output *output);
struct pk_error *pk_sprof_write_binary(const struct pk_sprof_content *content,
                                       struct pk_output *output);
struct pk_error *pk_sprof_write_gcc(const struct pk_sprof_content *content,
                                    struct pk_output *output);

#endif

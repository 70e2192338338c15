// Encodes the content of sections; binary.h has the layouts.
#ifndef PROFKIT_LIB_SPROF_FORMAT_ENCODER_H
#define PROFKIT_LIB_SPROF_FORMAT_ENCODER_H

#include "binary.h"
#include "writers.h"

enum pk_sprof_selection { PK_SPROF_ALL_FRAMES, PK_SPROF_WITH_INLINEES, PK_SPROF_WITHOUT_INLINEES };

struct pk_sprof_encoder {
  const struct pk_sprof_content *content;
  struct pk_id_vector names, contexts;      // ids in the order of their tables
  uint32_t *name_indexes, *context_indexes; // by id
  uint64_t *offsets;                        // of the frames last encoded, by key
  struct pk_sprof_frames callees;
  bool has_vtables;
  enum pk_sprof_selection selection; // for the section at hand
};

struct pk_sprof_encoder pk_sprof_encoder_start(const struct pk_sprof_content *content);
void pk_sprof_encoder_cleanup(struct pk_sprof_encoder *encoder);

// Appends a section and returns its flags. Threads may encode different sections at once, but
// offsets must come after their frames.
uint64_t pk_sprof_encode_section(const struct pk_sprof_encoder *shared, enum pk_sprof_section type,
                                 enum pk_sprof_selection selection, struct pk_buffer *out);

#endif

// Decodes the content of sections, which binary and extbinary share. A fault is left in the cursor.
#ifndef PROFKIT_LIB_SPROF_DECODER_H
#define PROFKIT_LIB_SPROF_DECODER_H

#include "binary.h"
#include "profkit/sprof/batch.h"
#include "profkit/support/cursor.h"

struct pk_sprof_decoder {
  struct pk_sprof_batch *batch;
  struct pk_cursor in;
  bool has_vtables, is_too_deep;
  PK_VECTOR(uint32_t) names, contexts;     // ids by index in the file
  PK_VECTOR(size_t) frame_plus_one_by_key; // by index in the file
};

void pk_sprof_decoder_cleanup(struct pk_sprof_decoder *decoder);

// Takes the summary's flags, the names or the contexts, or adds to the batch.
void pk_sprof_decode_section(struct pk_sprof_decoder *decoder, uint64_t type, uint64_t flags);

#endif

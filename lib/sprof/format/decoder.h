// Decodes the content of sections, which binary and extbinary share. A fault is left in the cursor.
#ifndef PROFKIT_LIB_SPROF_FORMAT_DECODER_H
#define PROFKIT_LIB_SPROF_FORMAT_DECODER_H

#include "binary.h"
#include "profkit/sprof/batch.h"
#include "profkit/support/base/sort.h"
#include "profkit/support/codec/cursor.h"

struct pk_sprof_stored_context {
  struct pk_str bytes;
  uint32_t leaf; // the index of its name
  uint32_t id;   // PK_NO_ID until first used
};

// The bytes of the name and context sections must outlive it.
struct pk_sprof_decoder {
  struct pk_sprof_batch *batch;
  struct pk_cursor in;
  bool resolves_all; // no function is skipped, so the next frames first resolve the whole tables
  bool skips_callees;
  const char *function_start; // of the last that was begun; one with a fault adds nothing
  // For a list of functions that may end before the cursor does; else null.
  bool (*has_next_function)(const struct pk_sprof_decoder *decoder);
  bool has_vtables;
  const char *too_deep; // what was nested too deeply, if that is the fault
  uint64_t name_flags;
  struct pk_str_vector names; // as they are stored
  PK_VECTOR(struct pk_sprof_stored_context) contexts;
  struct pk_id_vector name_ids;            // by index in the file; PK_NO_ID until first used
  PK_VECTOR(struct pk_sprof_call) calls;   // of the contexts at hand
  PK_VECTOR(size_t) frame_plus_one_by_key; // by index in the file

  // Only metadata that is out of order needs these.
  size_t wasted_steps;
  struct pk_strpool *inlinee_ids;
  PK_VECTOR(size_t) inlinee_by_id;
};

void pk_sprof_decoder_cleanup(struct pk_sprof_decoder *decoder);

// Takes the summary, the names or the contexts, or adds to the batch.
void pk_sprof_decode_section(struct pk_sprof_decoder *decoder, uint64_t type, uint64_t flags);

// Each item is the begin and the end of a range of bytes.
PK_DEFINE_VECTOR(pk_sprof_ranges, struct pk_keyed)

// Reads an offset table, and gives the parts of the next section of frames that hold the functions
// which `query` may mean. The last may end at UINT64_MAX.
void pk_sprof_decode_offsets(struct pk_sprof_decoder *decoder, const char *query,
                             struct pk_sprof_ranges *ranges);

#endif

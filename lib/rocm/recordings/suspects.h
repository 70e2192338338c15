// Picks the sources that might share rows, by their samples, so that only these are read in full.
// Memory: the ids of all parts.
#ifndef PROFKIT_LIB_ROCM_RECORDINGS_SUSPECTS_H
#define PROFKIT_LIB_ROCM_RECORDINGS_SUSPECTS_H

#include "steps.h"

// A file without ids goes by one of those in the files that are named like it.
struct pk_roc_named_ids {
  struct pk_idmap names; // pk_roc_name_key
  struct pk_u64_vector ids;
};

struct pk_roc_named_ids pk_roc_find_named_ids(const struct pk_roc_recordings *recordings);
void pk_roc_named_ids_cleanup(struct pk_roc_named_ids *named);
// PK_ROC_NONE for a part that has ids of its own, or no namesake with any.
uint64_t pk_roc_named_id(const struct pk_roc_named_ids *named, const struct pk_roc_part *part);

// Only sources with one row type can share rows.
static inline uint64_t pk_roc_row_type(const struct pk_roc_source *source) {
  return pk_roc_hash_pair(source->content, source->counter_columns);
}

// A flag for each survey, for the caller to free.
bool *pk_roc_find_suspects(const struct pk_roc_recordings *recordings,
                           const struct pk_roc_named_ids *named);

#endif

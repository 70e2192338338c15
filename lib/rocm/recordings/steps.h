// The steps that recordings.h lists, and what they share.
#ifndef PROFKIT_LIB_ROCM_RECORDINGS_STEPS_H
#define PROFKIT_LIB_ROCM_RECORDINGS_STEPS_H

#include "recordings.h"

#define PK_ROC_FOR_EACH_PART(part, recordings)                                                     \
  PK_FOR_EACH (survey_of_##part, (recordings)->surveys)                                            \
    PK_FOR_EACH (part, survey_of_##part->parts)

// The same for the files that a profiler wrote for one process.
static inline uint64_t pk_roc_name_key(const struct pk_roc_part *part) {
  return pk_pair(part->source->file->name.folder, part->source->file->name.stem);
}

// Whether a file of such a name holds several processes, so that the name tells none of them.
static inline bool pk_roc_has_mixed_name(const struct pk_roc_recordings *recordings,
                                         const struct pk_roc_part *part) {
  return pk_idmap_find(&recordings->mixed_names, pk_roc_name_key(part)) != PK_NO_ID;
}

// One key for the tables of a process in rocpd, in whichever file.
static inline uint64_t pk_roc_process_key(const struct pk_roc_stored_table *stored) {
  return pk_roc_hash_pair(pk_pair((uint32_t)stored->guid, (uint32_t)stored->host), stored->pid);
}

// Adds a part to a recording, or to a new one if that is null.
struct pk_roc_recording *pk_roc_add_part(struct pk_roc_recordings *recordings,
                                         struct pk_roc_recording *recording,
                                         struct pk_roc_part *part);
// The first one with this GUID, or null.
struct pk_roc_recording *pk_roc_recording_of_guid(const struct pk_roc_recordings *recordings,
                                                  uint64_t guid);

// Gives recordings to the parts that a whole survey has added since the grouping.
void pk_roc_place_new_parts(struct pk_roc_recordings *recordings);

static inline bool pk_roc_is_rocpd(const struct pk_roc_source *source) {
  return source->stored.table && source->stored.guid != PK_ROC_NONE;
}

static inline void pk_roc_leave_out(struct pk_roc_part *part, struct pk_roc_part *original) {
  part->original = original;
  part->kinds = 0;
}

struct pk_error *pk_roc_drop_copied_tables(struct pk_roc_recordings *recordings);
// The CSV files must have been surveyed in full.
struct pk_error *pk_roc_drop_converted_parts(struct pk_roc_recordings *recordings);
struct pk_error *pk_roc_find_repeats(struct pk_roc_recordings *recordings);
struct pk_error *pk_roc_group_parts(struct pk_roc_recordings *recordings);
void pk_roc_assign_hosts(struct pk_roc_recordings *recordings);
struct pk_error *pk_roc_assign_agents(struct pk_roc_recordings *recordings);
struct pk_error *pk_roc_find_passes(struct pk_roc_recordings *recordings);

#endif

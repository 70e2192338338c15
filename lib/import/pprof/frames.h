// Turns the locations of a pprof file into frames of the profile, each when it is first used.
// Memory: the locations and functions that are used.
#ifndef PROFKIT_LIB_IMPORT_PPROF_FRAMES_H
#define PROFKIT_LIB_IMPORT_PPROF_FRAMES_H

#include "header.h"
#include "profkit/support/base/pattern.h"
#include "programs.h"

struct pk_pprof_frame {
  uint32_t location; // the profile's
  bool is_dropped;   // by the file's drop_frames
  bool is_inlined;
};

// The frames of one of the file's locations, the outermost first.
struct pk_pprof_span {
  uint32_t first, count;
};

// Starts as all zeros but for the first four, which it borrows.
struct pk_pprof_frames {
  const struct pk_pprof_file *file;
  const struct pk_pprof_header *header;
  struct pk_pprof_programs *programs;
  struct pk_profile *profile;

  PK_VECTOR(struct pk_pprof_frame) all;
  struct pk_pprof_span *spans; // by the file's location; empty until it is used
  uint64_t unnamed_count;      // of the locations that were used and have no function

  struct pk_pattern *drop, *keep;
  struct pk_idmap entry_ids; // numbers the pairs of a function and a mapping in the file
  PK_VECTOR(struct pk_pprof_entry) entries;
  struct pk_buffer scratch;
};

struct pk_error *pk_pprof_frames_start(struct pk_pprof_frames *frames);
// Fails if matching drop_frames was given up.
struct pk_error *pk_pprof_frames_finish(const struct pk_pprof_frames *frames);
void pk_pprof_frames_cleanup(struct pk_pprof_frames *frames);

struct pk_error *pk_pprof_resolve_location(struct pk_pprof_frames *frames, uint32_t index);

static inline struct pk_error *pk_pprof_find_frames(struct pk_pprof_frames *frames, uint64_t id,
                                                    struct pk_pprof_span *span) {
  uint32_t index;
  PK_TRY(pk_pprof_find(&frames->file->location_ids, "location", id, &index));
  if (PK_UNLIKELY(!frames->spans[index].count))
    PK_TRY(pk_pprof_resolve_location(frames, index));
  *span = frames->spans[index];
  return NULL;
}

// What one of the file's functions is in the profile.
struct pk_pprof_entry {
  uint32_t function;
  uint32_t file; // a text: that of its lines
  bool is_dropped;
};

// Both ids are the file's, and that of the mapping may be 0.
struct pk_error *pk_pprof_find_entry(struct pk_pprof_frames *frames, uint64_t function_id,
                                     uint64_t mapping_id, struct pk_pprof_entry *entry);

#endif

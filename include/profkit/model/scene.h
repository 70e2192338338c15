// A timeline as viewers want it: well-nested slices on named tracks, in nanoseconds from 0. A
// reader declares tracks as it meets them, and plays moments in time order within each track.
#ifndef PROFKIT_MODEL_SCENE_H
#define PROFKIT_MODEL_SCENE_H

#include "profkit/support/error.h"
#include "profkit/support/idmap.h"
#include "profkit/support/strpool.h"

// Ids are unique and below 2^31, as viewers need; they are the real ones where those are.
struct pk_scene_process {
  uint32_t pid, name;
};

struct pk_scene_track {
  uint32_t process, tid, name;
  bool is_thread;
};

// Flows are numbered densely from 1.
enum pk_note_type { PK_NOTE_NUMBER, PK_NOTE_TEXT, PK_NOTE_FLOW_OUT, PK_NOTE_FLOW_IN };

struct pk_note {
  enum pk_note_type type;
  struct pk_str key, text;
  uint64_t number;
};

enum pk_moment_type { PK_BEGIN = 1, PK_END, PK_INSTANT };

struct pk_moment {
  uint64_t time;
  uint32_t track, name;
  enum pk_moment_type type;
  uint32_t note_count;
  const struct pk_note *notes;
};

// Starts as all zeros but for the first three, which it borrows.
struct pk_scene {
  struct pk_strpool *names;
  struct pk_error *(*play)(void *context, const struct pk_moment *moment);
  void *context;
  bool is_in_order; // across tracks too
  PK_VECTOR(struct pk_scene_process) processes;
  PK_VECTOR(struct pk_scene_track) tracks;
  struct pk_idmap pids, tids;
  uint32_t made_up_ids;
};

uint32_t pk_scene_add_process(struct pk_scene *scene, uint64_t pid, struct pk_str name);
uint32_t pk_scene_add_track(struct pk_scene *scene, uint32_t process, uint64_t tid, bool is_thread,
                            struct pk_str name);
void pk_scene_cleanup(struct pk_scene *scene);

// The threads that a reader keeps; all if there are none.
struct pk_thread_filter {
  struct pk_idmap ids;
  bool has_matched;
};

static inline bool pk_keeps_thread(struct pk_thread_filter *filter, uint64_t thread) {
  bool keeps = !filter->ids.keys.size || pk_idmap_find(&filter->ids, thread) != PK_NO_ID;
  filter->has_matched |= keeps;
  return keeps;
}

#endif

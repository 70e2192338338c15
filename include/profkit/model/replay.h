// Turns a timeline into well-nested calls on a call tree. Tail calls and exceptions leave frames
// without an exit, so an exit closes every frame down to the nearest with its name, or all of them
// if there is none. Memory: the distinct call paths, and the open frames.
#ifndef PROFKIT_MODEL_REPLAY_H
#define PROFKIT_MODEL_REPLAY_H

#include "profkit/model/calltree.h"
#include "profkit/model/timeline.h"

struct pk_frame {
  uint32_t name, node;
};

struct pk_stack {
  struct pk_frame *data;
  size_t size, capacity;
};

// All zeros is ready for the first event.
struct pk_replayer {
  struct pk_calltree tree;
  PK_VECTOR(struct pk_stack) stacks; // by track
};

// A frame opens or closes.
struct pk_step {
  uint64_t time;
  struct pk_frame frame;
  uint32_t track;
  bool is_enter;
};

struct pk_steps {
  struct pk_step *data;
  size_t size, capacity;
};

// Replaces the content of `steps`.
void pk_replay(struct pk_replayer *replayer, const struct pk_event *events, size_t count,
               struct pk_steps *steps);
void pk_replayer_cleanup(struct pk_replayer *replayer);

#endif

// Pairs entries and exits into well-nested calls. Throws and longjmps leave frames without an exit,
// and a log that begins late has exits without a frame.
// Memory: the open frames, and the distinct call paths if a tree is wanted.
#ifndef PROFKIT_MODEL_REPLAY_H
#define PROFKIT_MODEL_REPLAY_H

#include "profkit/model/call_events.h"
#include "profkit/model/calltree.h"

// What an exit does that does not match the top frame.
enum pk_exit_rule {
  PK_EXIT_IS_STRAY,
  PK_EXIT_UNWINDS,       // it closes frames down to the nearest with its name; else it is stray
  PK_EXIT_UNWINDS_FULLY, // the same, but a stray exit also closes every frame
};

struct pk_replay_rules {
  enum pk_exit_rule exit_rule;
  bool finds_recursion;
  bool rejects_early_events; // those before their track's first are then stray
};

struct pk_frame {
  uint32_t name, parent_node;
  uint64_t start, callee_time;
};

struct pk_stack {
  struct pk_frame *data;
  size_t size, capacity;
  struct pk_path path; // of the top frame; the user may give an empty stack a root
  uint64_t hash_ahead; // a guess at the path's hash some events later
  bool has_begun, top_has_called;
  uint64_t first_time;
};

struct pk_open_frames {
  uint32_t count;
  bool has_recursed; // since the count was last 0
};

// Starts as all zeros but for the first two.
struct pk_replayer {
  struct pk_replay_rules rules;
  struct pk_calltree *tree;          // borrowed; null if no call paths are wanted
  PK_VECTOR(struct pk_stack) stacks; // by track
  uint64_t strays;                   // that pk_replay_steps passed over
  uint64_t unwound;                  // frames that the exit of another has closed
  size_t swept_tracks; // how many there were when empty stacks last gave up their memory

  // By track and name, kept only once recursion or a deep search calls for it.
  bool counts_frames;
  struct pk_idmap counted;
  PK_VECTOR(struct pk_open_frames) open_frames;
};

// Adds empty stacks until there are `count`. Every event's track must have one.
void pk_replayer_add_tracks(struct pk_replayer *replayer, size_t count);
// Forgets the open frames, so that every track begins anew. Not for stacks that were given a root.
void pk_replayer_drop_frames(struct pk_replayer *replayer);
void pk_replayer_cleanup(struct pk_replayer *replayer);

// A frame opens or closes.
struct pk_step {
  uint64_t time;
  uint32_t name, node, track;
  bool is_enter;
};

PK_DEFINE_VECTOR(pk_steps, struct pk_step)

// Appends the steps of the events, and passes over stray ones.
void pk_replay_steps(struct pk_replayer *replayer, const struct pk_call_event *events, size_t count,
                     struct pk_steps *steps);

// A frame has closed.
struct pk_call {
  uint64_t start, duration, self_time;
  uint32_t name, node;
  uint32_t caller; // a name, or PK_NO_ID
  uint32_t track;
  bool is_leaf; // nothing happened between its enter and its exit
  bool is_recursive, lacks_exit;
};

PK_DEFINE_VECTOR(pk_calls, struct pk_call)

enum pk_stray { PK_NO_STRAY, PK_STRAY_ON_EMPTY_STACK, PK_STRAY_UNMATCHED, PK_STRAY_EARLY };

// Appends the calls that the events from `*next` on complete. It returns at a stray event, with
// `*next` just past it.
enum pk_stray pk_replay_calls(struct pk_replayer *replayer, const struct pk_call_event *events,
                              size_t count, size_t *next, struct pk_calls *calls);

#endif

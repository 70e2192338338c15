// The sinks that pass on a part of a timeline. Memory: the slices that are open.
#ifndef PROFKIT_MODEL_SINKS_H
#define PROFKIT_MODEL_SINKS_H

#include "profkit/model/focus.h"
#include "profkit/model/timeline.h"

// Keeps the slices whose own stack passes the filters.
struct pk_filter_sink {
  struct pk_sink sink, *next;
  struct pk_focus *focus;
  PK_VECTOR(struct pk_id_vector) states; // of the open slices, by track
};

struct pk_filter_sink pk_filter_sink_start(struct pk_focus *focus, struct pk_sink *next);
void pk_filter_sink_cleanup(struct pk_filter_sink *filter);

struct pk_clipped_track {
  struct pk_id_vector open; // functions
  bool has_entered, has_left;
};

// Keeps a period. A slice that crosses one of its ends is cut there.
struct pk_clipper {
  struct pk_sink sink, *next;
  struct pk_period period;
  PK_VECTOR(struct pk_clipped_track) tracks;
};

struct pk_clipper pk_clipper_start(struct pk_period period, struct pk_sink *next);
void pk_clipper_cleanup(struct pk_clipper *clipper);

// Keeps such a stack up to date.
static inline void pk_follow_stack(struct pk_id_vector *stack, const struct pk_event *event) {
  if (event->type == PK_BEGIN)
    PK_PUSH(*stack, event->function);
  else if (event->type == PK_END)
    stack->size--;
}

#endif

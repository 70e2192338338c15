// The entries and exits of calls as a tracer logs them, before they are paired. A reader hands them
// to the replayer in batches, in time order within each track.
#ifndef PROFKIT_MODEL_CALL_EVENTS_H
#define PROFKIT_MODEL_CALL_EVENTS_H

#include "profkit/support/base/vectors.h"

enum { PK_TRACK_MASK = (1 << 30) - 1 };

struct pk_call_event {
  uint64_t time;
  uint32_t name;       // an id that the reader can turn into text
  uint32_t track : 30; // such as a thread, numbered from 0
  uint32_t is_enter : 1;
  uint32_t is_made_up : 1; // an exit that a reader adds for a call that has none
};

PK_DEFINE_VECTOR(pk_call_event_vector, struct pk_call_event)

#endif

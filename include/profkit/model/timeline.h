// The richest shared model: calls that begin and end on tracks, such as threads. A reader hands the
// events over in batches, and they are in time order within each track.
#ifndef PROFKIT_MODEL_TIMELINE_H
#define PROFKIT_MODEL_TIMELINE_H

#include <stdbool.h>
#include <stdint.h>

struct pk_event {
  uint64_t time;
  uint32_t name;       // an id that the reader can turn into text
  uint32_t track : 31; // numbered from 0
  uint32_t is_enter : 1;
};

#endif

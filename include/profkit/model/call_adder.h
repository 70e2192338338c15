// Adds timed calls up into a profile. The replayer nests them straight into the profile's tree, so
// a call is pushed on one stack. Memory: the open calls, and a number per node.
#ifndef PROFKIT_MODEL_CALL_ADDER_H
#define PROFKIT_MODEL_CALL_ADDER_H

#include "profkit/model/profile.h"
#include "profkit/model/replay.h"
#include "profkit/model/timeline.h"

struct pk_node_tally {
  uint64_t time, calls; // the time includes that of callees
};

// Events name locations of the profile, and their times are nanoseconds that never go back within a
// track. Nesting and adding may run on two threads, unless the profile lists its slowest calls.
struct pk_call_adder {
  struct pk_profile *profile;
  struct pk_period period;
  uint32_t time_column, calls_column;
  struct pk_replayer replayer;
  struct pk_u64_vector thread_ids;         // by track, only for the slowest calls
  PK_VECTOR(struct pk_node_tally) tallies; // by node
};

// `adder` starts as all zeros.
struct pk_error *pk_call_adder_start(struct pk_call_adder *adder, struct pk_profile *profile,
                                     struct pk_period period);
void pk_call_adder_cleanup(struct pk_call_adder *adder);

// Tracks are numbered from 0 as they are added.
void pk_call_adder_add_track(struct pk_call_adder *adder, struct pk_labels labels);

// Appends the calls that the events complete. Exits without an entry are counted in the replayer.
void pk_call_adder_nest(struct pk_call_adder *adder, const struct pk_call_event_vector *events,
                        struct pk_calls *calls);
// Cuts the calls to the period.
struct pk_error *pk_call_adder_add(struct pk_call_adder *adder, const struct pk_calls *calls);

// Hands the sums to the profile. Every call must have ended.
void pk_call_adder_finish(struct pk_call_adder *adder);

// The same as the last sink of a timeline, which it borrows.
struct pk_adding_sink {
  struct pk_sink sink;
  const struct pk_timeline *timeline;
  struct pk_call_adder adder;
  struct pk_call_event_vector events;
  struct pk_calls calls;
};

// `sink` starts as all zeros, and becomes the timeline's.
struct pk_error *pk_adding_sink_start(struct pk_adding_sink *sink, struct pk_timeline *timeline,
                                      struct pk_profile *profile, struct pk_period period);
struct pk_error *pk_adding_sink_finish(struct pk_adding_sink *sink);
void pk_adding_sink_cleanup(struct pk_adding_sink *sink);

#endif

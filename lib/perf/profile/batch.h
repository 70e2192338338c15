// The samples of one chunk, as stacks of numbered places. Any thread can make a batch, which leaves
// little to do for the one that adds it to the tree. Consecutive samples of a thread mostly share
// their outer frames, so only the frames that differ are kept.
#ifndef PROFKIT_LIB_PERF_PROFILE_BATCH_H
#define PROFKIT_LIB_PERF_PROFILE_BATCH_H

#include "../stack/stack.h"
#include "namer.h"
#include "profkit/perf/filter.h"

// A thread's last stack is remembered in one of these.
enum { PK_PERF_SLOTS = 64 };

struct pk_perf_entry {
  uint64_t weight;
  const char *command; // may be null
  int32_t pid, tid;
  uint32_t column;
  uint32_t shared; // outer frames as in the slot's last entry
  uint32_t added;  // and those that follow them
  uint32_t root;   // for whoever adds it to a tree
  bool is_cut;
};

static inline size_t pk_perf_slot_of(int32_t tid) { return (uint32_t)tid % PK_PERF_SLOTS; }

// What every batch of a recording goes by.
struct pk_perf_batch_plan {
  const struct pk_perf_namer *namer;
  const struct pk_perf_filter *filter;
  const uint32_t *columns; // by event; PK_NO_ID if it is not wanted
};

struct pk_perf_last_stack {
  struct pk_perf_entry entry;
  struct pk_perf_view user, kernel;
  uint32_t epoch;               // changes with the views
  struct pk_perf_frames frames; // innermost first
  struct pk_id_vector places;   // outermost first
};

// An address that was looked up lately. Return addresses come again and again.
struct pk_perf_recent_place {
  uint64_t address;
  uint32_t context; // the epoch and the mode
  uint32_t place;
};

enum { PK_PERF_RECENT_BITS = 14 };

// Starts as all zeros. The places keep their numbers from one chunk to the next.
struct pk_perf_batch {
  PK_VECTOR(struct pk_perf_entry) entries;
  struct pk_id_vector frames; // places, outermost first
  struct pk_perf_places places;
  unsigned matches; // of the filter

  const struct pk_perf_batch_plan *plan;
  uint32_t epochs;
  struct pk_perf_recent_place *recent;
  struct pk_perf_reader reader;
  struct pk_perf_stack stack;
  struct pk_perf_last_stack slots[PK_PERF_SLOTS];
};

void pk_perf_batch_cleanup(struct pk_perf_batch *batch);

// `reader` may be null for the batch's own.
struct pk_error *pk_perf_batch_read(struct pk_perf_batch *batch,
                                    const struct pk_perf_batch_plan *plan,
                                    struct pk_perf_reader *reader, size_t chunk);

#endif

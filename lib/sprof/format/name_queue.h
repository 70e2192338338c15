// Names that were read but have no ids yet. Most of the time of a lookup goes to cache misses, so
// names are looked up many at a time, and what depends on their ids waits with them. Their text
// must stay in place until the queue is flushed.
#ifndef PROFKIT_LIB_SPROF_FORMAT_NAME_QUEUE_H
#define PROFKIT_LIB_SPROF_FORMAT_NAME_QUEUE_H

#include "profkit/sprof/batch.h"

// The name goes to an entry of the batch, or with this bit to one of the queue's calls.
#define PK_SPROF_TO_CALL (UINT64_C(1) << 63)

// A top-level frame that waits for its key. Its context is the calls up to `calls_end`.
struct pk_sprof_queued_key {
  size_t frame, calls_end;
};

// Entries whose order depends on their names: the callees from `first` up to `second`, or two
// inlinees at one location.
struct pk_sprof_queued_order {
  size_t function, first, second;
};

struct pk_sprof_name_queue {
  struct pk_str_vector texts;
  struct pk_u64_vector targets; // as many as texts
  PK_VECTOR(struct pk_sprof_call) calls;
  PK_VECTOR(struct pk_sprof_queued_key) keys;
  PK_VECTOR(struct pk_sprof_queued_order) orders;
  struct pk_id_vector ids;
};

void pk_sprof_name_queue_cleanup(struct pk_sprof_name_queue *queue);

// Fills in the names and keys, sorts the callees, and marks the functions that are disordered.
void pk_sprof_name_queue_flush(struct pk_sprof_name_queue *queue, struct pk_sprof_batch *batch);

#endif

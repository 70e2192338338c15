// A log's calls as a timeline, with a track per thread.
#ifndef PROFKIT_XRAY_TIMELINE_H
#define PROFKIT_XRAY_TIMELINE_H

#include "profkit/model/timeline.h"
#include "profkit/support/idmap.h"
#include "profkit/xray/record.h"

// All zeros is empty. It may go on from one log to the next.
struct pk_xray_timeline {
  struct pk_idmap tracks;            // keyed by process and thread
  struct pk_idmap names;             // keyed by function id
  PK_VECTOR(uint32_t) name_plus_one; // by function id; saves hashing the small ones
  PK_VECTOR(struct pk_event) events;
};

void pk_xray_timeline_cleanup(struct pk_xray_timeline *timeline);

// Replaces `events` with the batch's enters and exits.
void pk_xray_timeline_load(struct pk_xray_timeline *timeline, const struct pk_xray_header *header,
                           const struct pk_xray_batch *batch);

static inline uint64_t pk_xray_thread_key(const struct pk_xray_header *header,
                                          const struct pk_xray_record *record) {
  return pk_pair(pk_xray_has_process_ids(header) ? record->process : 0, record->thread);
}

uint32_t pk_xray_timeline_add_name(struct pk_xray_timeline *timeline, uint32_t function);

// Finds or adds.
static inline uint32_t pk_xray_timeline_name(struct pk_xray_timeline *timeline, int32_t function) {
  uint32_t id = (uint32_t)function;
  if (PK_UNLIKELY(id >= timeline->name_plus_one.size || !timeline->name_plus_one.data[id]))
    return pk_xray_timeline_add_name(timeline, id);
  return timeline->name_plus_one.data[id] - 1;
}

static inline int32_t pk_xray_function_id(const struct pk_xray_timeline *timeline, uint32_t name) {
  return (int32_t)timeline->names.keys.data[name];
}

static inline uint32_t pk_xray_thread_id(const struct pk_xray_timeline *timeline, size_t track) {
  return (uint32_t)timeline->tracks.keys.data[track];
}

#endif

// A log's entries and exits as call events, with a track per thread. Names and tracks are numbered
// from 0 as they appear. Memory: the distinct functions and threads, and one batch of events.
#ifndef PROFKIT_XRAY_LOG_CALL_EVENTS_H
#define PROFKIT_XRAY_LOG_CALL_EVENTS_H

#include "profkit/model/call_events.h"
#include "profkit/support/base/remap.h"
#include "profkit/xray/log/record.h"

// All zeros is empty. It may go on from one log to the next.
struct pk_xray_call_events {
  struct pk_idmap tracks;    // keyed by process and thread
  struct pk_idmap names;     // keyed by function id
  struct pk_remap small_ids; // a cache of `names`, which saves hashing small function ids
  struct pk_call_event_vector events;
};

void pk_xray_call_events_cleanup(struct pk_xray_call_events *call_events);

// Replaces `events` with the batch's enters and exits.
void pk_xray_call_events_load(struct pk_xray_call_events *call_events,
                              const struct pk_xray_header *header,
                              const struct pk_xray_batch *batch);

static inline uint64_t pk_xray_thread_key(const struct pk_xray_header *header,
                                          const struct pk_xray_record *record) {
  return pk_pair(pk_xray_has_process_ids(header) ? record->process : 0, record->thread);
}

uint32_t pk_xray_call_events_add_name(struct pk_xray_call_events *call_events, uint32_t function);

// The function's name id, which is added if it is new.
static inline uint32_t pk_xray_call_events_name(struct pk_xray_call_events *call_events,
                                                int32_t function) {
  uint32_t id = (uint32_t)function, name = pk_remap_get(&call_events->small_ids, id);
  return PK_UNLIKELY(name == PK_NO_ID) ? pk_xray_call_events_add_name(call_events, id) : name;
}

static inline int32_t pk_xray_function_id(const struct pk_xray_call_events *call_events,
                                          uint32_t name) {
  return (int32_t)call_events->names.keys.data[name];
}

static inline uint32_t pk_xray_thread_id(const struct pk_xray_call_events *call_events,
                                         size_t track) {
  return (uint32_t)call_events->tracks.keys.data[track];
}

#endif

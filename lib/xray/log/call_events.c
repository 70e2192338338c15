#include "profkit/xray/log/call_events.h"

void pk_xray_call_events_cleanup(struct pk_xray_call_events *call_events) {
  pk_idmap_cleanup(&call_events->tracks);
  pk_idmap_cleanup(&call_events->names);
  pk_remap_cleanup(&call_events->small_ids);
  free(call_events->events.data);
}

uint32_t pk_xray_call_events_add_name(struct pk_xray_call_events *call_events, uint32_t function) {
  enum { SMALL_IDS = 1 << 18 };
  uint32_t name = pk_idmap_intern(&call_events->names, function);
  if (function < SMALL_IDS)
    pk_remap_set(&call_events->small_ids, function, name);
  return name;
}

void pk_xray_call_events_load(struct pk_xray_call_events *call_events,
                              const struct pk_xray_header *header,
                              const struct pk_xray_batch *batch) {
  const struct pk_xray_header own_header = *header;
  call_events->events.size = 0;
  PK_RESERVE(call_events->events, batch->size);
  struct pk_call_event *event = call_events->events.data;
  const struct pk_xray_batch records = *batch;
  uint64_t latest_thread = 0;
  uint32_t track = PK_NO_ID;
  PK_FOR_EACH (record, records) {
    if (PK_UNLIKELY(pk_xray_is_event(record->kind)))
      continue;
    uint64_t thread = pk_xray_thread_key(&own_header, record);
    if (thread != latest_thread || track == PK_NO_ID)
      track = pk_idmap_intern(&call_events->tracks, latest_thread = thread);
    *event++ = (struct pk_call_event){
        .time = record->tsc,
        .name = pk_xray_call_events_name(call_events, record->function),
        .track = track & PK_TRACK_MASK,
        .is_enter = pk_xray_is_enter(record->kind),
    };
  }
  call_events->events.size = (size_t)(event - call_events->events.data);
}

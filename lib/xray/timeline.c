#include "profkit/xray/timeline.h"

void pk_xray_timeline_cleanup(struct pk_xray_timeline *timeline) {
  pk_idmap_cleanup(&timeline->tracks);
  pk_idmap_cleanup(&timeline->names);
  free(timeline->name_plus_one.data);
  free(timeline->events.data);
}

uint32_t pk_xray_timeline_add_name(struct pk_xray_timeline *timeline, uint32_t function) {
  enum { SMALL_IDS = 1 << 18 };
  uint32_t name = pk_idmap_intern(&timeline->names, function);
  if (function < SMALL_IDS) {
    PK_COVER(timeline->name_plus_one, function);
    timeline->name_plus_one.data[function] = name + 1;
  }
  return name;
}

void pk_xray_timeline_load(struct pk_xray_timeline *timeline, const struct pk_xray_header *header,
                           const struct pk_xray_batch *batch) {
  const struct pk_xray_header own_header = *header;
  timeline->events.size = 0;
  PK_RESERVE(timeline->events, batch->size);
  struct pk_event *event = timeline->events.data;
  const struct pk_xray_batch records = *batch;
  uint64_t latest_thread = 0;
  uint32_t track = PK_NO_ID;
  PK_FOR_EACH (record, records) {
    if (PK_UNLIKELY(pk_xray_is_event(record->kind)))
      continue;
    uint64_t thread = pk_xray_thread_key(&own_header, record);
    if (thread != latest_thread || track == PK_NO_ID)
      track = pk_idmap_intern(&timeline->tracks, latest_thread = thread);
    *event++ = (struct pk_event){
        .time = record->tsc,
        .name = pk_xray_timeline_name(timeline, record->function),
        .track = track & INT32_MAX,
        .is_enter = pk_xray_is_enter(record->kind),
    };
  }
  timeline->events.size = (size_t)(event - timeline->events.data);
}

#include "profkit/xray/timeline.h"

void pk_xray_timeline_cleanup(struct pk_xray_timeline *timeline) {
  pk_idmap_cleanup(&timeline->tracks);
  pk_idmap_cleanup(&timeline->names);
  free(timeline->events.data);
}

void pk_xray_timeline_load(struct pk_xray_timeline *timeline, const struct pk_xray_header *header,
                           const struct pk_xray_batch *batch) {
  const uint32_t process_mask = pk_xray_has_process_ids(header) ? UINT32_MAX : 0;
  timeline->events.size = 0;
  PK_RESERVE(timeline->events, batch->size);
  struct pk_event *event = timeline->events.data;
  const struct pk_xray_batch records = *batch;
  uint64_t latest_thread = 0;
  uint32_t track = PK_NO_ID;
  PK_FOR_EACH (record, records) {
    if (PK_UNLIKELY(pk_xray_is_event(record->kind)))
      continue;
    uint64_t thread = pk_pair(record->process & process_mask, record->thread);
    if (thread != latest_thread || track == PK_NO_ID)
      track = pk_idmap_intern(&timeline->tracks, latest_thread = thread);
    *event++ = (struct pk_event){
        .time = record->tsc,
        .name = pk_idmap_intern(&timeline->names, (uint32_t)record->function),
        .track = track & INT32_MAX,
        .is_enter = pk_xray_is_enter(record->kind),
    };
  }
  timeline->events.size = (size_t)(event - timeline->events.data);
}

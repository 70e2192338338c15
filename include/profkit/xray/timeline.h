// A log's calls as a timeline: a track per thread, and function ids as names.
#ifndef PROFKIT_XRAY_TIMELINE_H
#define PROFKIT_XRAY_TIMELINE_H

#include "profkit/model/timeline.h"
#include "profkit/support/idmap.h"
#include "profkit/xray/record.h"

struct pk_xray_timeline {
  uint32_t process_mask;  // process ids mean nothing before version 3
  struct pk_idmap tracks; // keyed by process and thread
  PK_VECTOR(struct pk_event) events;
};

struct pk_xray_timeline pk_xray_timeline_start(const struct pk_xray_header *header);
void pk_xray_timeline_cleanup(struct pk_xray_timeline *timeline);

// Replaces `events` with the batch's enters and exits.
void pk_xray_timeline_load(struct pk_xray_timeline *timeline, const struct pk_xray_batch *batch);

#endif

// Most calls enter and exit within one chunk of a log, and such a pair does not affect the
// durations of other calls. Threads therefore take the pairs out of their chunks, and leave only
// the few other records to the replay, which is serial.
#ifndef PROFKIT_LIB_XRAY_REPORT_PAIRS_H
#define PROFKIT_LIB_XRAY_REPORT_PAIRS_H

#include "../log/source.h"
#include "profkit/model/latencies.h"
#include "profkit/xray/log/call_events.h"

// All zeros is ready. The memory is kept from chunk to chunk.
struct pk_xray_pairs {
  struct pk_xray_cursor cursor;
  struct pk_xray_batch decoded;
  struct pk_xray_call_events call_events;
  PK_VECTOR(struct pk_xray_batch) unpaired; // by track
  struct pk_latencies durations;            // by name
};

size_t pk_xray_count_chunks(const struct pk_xray_log *log);
// Replaces `rest` with the chunk's other enters and exits, in order within each thread.
struct pk_error *pk_xray_take_pairs(struct pk_xray_pairs *pairs, const struct pk_xray_log *log,
                                    size_t chunk, struct pk_xray_batch *rest);
// Moves the pairs' durations to `by_name`, under the names of `call_events`.
struct pk_error *pk_xray_hand_over_pairs(struct pk_xray_pairs *pairs,
                                         struct pk_xray_call_events *call_events,
                                         struct pk_latencies *by_name);
void pk_xray_pairs_cleanup(struct pk_xray_pairs *pairs);

#endif

// One pass over a log for the shared models: batches of records, and their calls as events in
// nanoseconds. Memory: the log's threads and functions.
#ifndef PROFKIT_LIB_XRAY_CONVERT_CALL_READER_H
#define PROFKIT_LIB_XRAY_CONVERT_CALL_READER_H

#include "../log/forks.h"
#include "profkit/model/replay.h"
#include "profkit/support/base/id_set.h"
#include "profkit/xray/convert/models.h"
#include "profkit/xray/log/call_events.h"

// The entries that no exit matches, by their number among the call events of a pass.
struct pk_xray_unexited {
  struct pk_id_set entries;
  uint64_t count;
  struct pk_u64_vector counts_by_track; // may be shorter than the tracks
};

static inline void pk_xray_unexited_cleanup(struct pk_xray_unexited *unexited) {
  pk_id_set_cleanup(&unexited->entries);
  pk_u64_vector_cleanup(&unexited->counts_by_track);
}

struct pk_xray_call_reader {
  const struct pk_xray_log *log;
  const struct pk_xray_unexited *unexited; // may be null
  uint64_t origin;
  struct pk_xray_stream *stream;
  struct pk_xray_fork_filter forks;
  struct pk_xray_call_events calls;  // numbers the names and tracks, and holds the latest events
  struct pk_u64_vector latest_times; // by track
  uint64_t event_count;
  uint64_t full_tracks; // that end with as many open calls as basic mode records
  uint64_t second_in_ticks, second_in_nanoseconds; // the start of the latest second that was met
  struct pk_call_event_vector spare;
};

// A log with forks is read as recorded, whatever the order.
struct pk_xray_call_reader pk_xray_call_reader_start(const struct pk_xray_log *log,
                                                     enum pk_xray_order order);
void pk_xray_call_reader_cleanup(struct pk_xray_call_reader *reader);

// Without what both sides of a fork wrote. `is_last` is set by an empty batch at the end.
struct pk_error *pk_xray_call_reader_next(struct pk_xray_call_reader *reader,
                                          struct pk_xray_batch *batch, bool *is_last);

// From the origin. The counters of two CPUs may disagree, but a track's time never goes back.
uint64_t pk_xray_call_reader_time(struct pk_xray_call_reader *reader, uint32_t track,
                                  uint64_t ticks);

// Replaces `calls.events` with the batch's. An entry without an exit gets one at once. Another
// thread may fetch the next batch meanwhile.
void pk_xray_call_reader_load(struct pk_xray_call_reader *reader,
                              const struct pk_xray_batch *batch);

// Replaces them with exits for the calls that are still open.
void pk_xray_call_reader_close(struct pk_xray_call_reader *reader,
                               const struct pk_replayer *replayer);

// Warns of what the pass has skipped or mended, and notes it in `provenance`, which may be null.
void pk_xray_call_reader_report(const struct pk_xray_call_reader *reader, uint64_t strays,
                                uint64_t unfinished, struct pk_provenance *provenance);

// Reads the whole log, in the reader's order. The reader then knows all its names.
struct pk_error *pk_xray_find_unexited(struct pk_xray_call_reader *reader,
                                       struct pk_xray_unexited *unexited);

// Nanoseconds on the logs' clock at the first of their records. This checks the logs.
struct pk_error *pk_xray_find_origin(const struct pk_xray_recording *recording, uint64_t *origin);

#endif

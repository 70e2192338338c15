#include "pairs.h"

enum { STRETCH_RECORDS = 1 << 17, WINDOW_SIZE = 1 << 16, BATCH_SIZE = 256 };

static size_t count_extents_per_chunk(const struct pk_xray_log *log) {
  return PK_MAX(1, log->extents.size / (log->record_count / STRETCH_RECORDS + 1));
}

size_t pk_xray_count_chunks(const struct pk_xray_log *log) {
  size_t extents = count_extents_per_chunk(log);
  return (log->extents.size + extents - 1) / extents;
}

static struct pk_xray_batch *find_unpaired(struct pk_xray_pairs *pairs, uint64_t thread) {
  uint32_t track = pk_idmap_intern(&pairs->call_events.tracks, thread);
  PK_GROW_TO(pairs->unpaired, track);
  return &pairs->unpaired.data[track];
}

// A thread's first record stays, and so does whatever lies before it in time, for the replay to
// judge.
static inline bool are_a_pair(const struct pk_xray_batch *unpaired,
                              const struct pk_xray_record *exit) {
  if (PK_UNLIKELY(unpaired->size < 2))
    return false;
  const struct pk_xray_record *enter = &PK_LAST(*unpaired);
  return enter->function == exit->function && pk_xray_is_enter(enter->kind) &&
         enter->tsc >= unpaired->data[0].tsc && exit->tsc >= enter->tsc;
}

static void pair_up(struct pk_xray_pairs *pairs, const struct pk_xray_header *header) {
  const struct pk_xray_record *record = pairs->decoded.data, *end = record + pairs->decoded.size;
  struct pk_latencies durations = pairs->durations;
  const struct pk_xray_header own_header = *header;
  while (record < end) {
    const uint64_t thread = pk_xray_thread_key(&own_header, record);
    struct pk_xray_batch *kept = find_unpaired(pairs, thread), unpaired = *kept;
    for (; record < end && pk_xray_thread_key(&own_header, record) == thread; record++) {
      if (PK_UNLIKELY(pk_xray_is_event(record->kind)))
        continue;
      if (pk_xray_is_enter(record->kind) || !are_a_pair(&unpaired, record))
        PK_PUSH(unpaired, *record);
      else
        pk_latencies_add(&durations,
                         pk_xray_call_events_name(&pairs->call_events, record->function),
                         record->tsc - unpaired.data[--unpaired.size].tsc);
    }
    *kept = unpaired;
  }
  pairs->durations = durations;
}

struct pk_error *pk_xray_take_pairs(struct pk_xray_pairs *pairs, const struct pk_xray_log *log,
                                    size_t chunk, struct pk_xray_batch *rest) {
  size_t extents = count_extents_per_chunk(log), records = 0;
  pairs->durations.keeps_percentiles = true;
  for (size_t i = chunk * extents; i < PK_MIN((chunk + 1) * extents, log->extents.size); i++) {
    pk_xray_cursor_start(&pairs->cursor, log, &log->extents.data[i], WINDOW_SIZE);
    while (pairs->cursor.stop != PK_XRAY_EXTENT_ENDS) {
      pk_xray_batch_clear(&pairs->decoded);
      pairs->cursor.last_tsc = 0;
      PK_TRY(log->decode(log, &pairs->cursor, &pairs->decoded, BATCH_SIZE));
      pair_up(pairs, &log->header);
      if ((records += pairs->decoded.size) > 4 * (size_t)STRETCH_RECORDS)
        return pk_error_new("an FDR buffer is too large to be taken at once");
    }
  }
  pk_xray_batch_clear(rest);
  PK_FOR_EACH (unpaired, pairs->unpaired) {
    PK_APPEND(*rest, unpaired->data, unpaired->size);
    pk_xray_batch_cleanup(unpaired);
  }
  pairs->unpaired.size = 0;
  pk_idmap_cleanup(&pairs->call_events.tracks);
  pairs->call_events.tracks = (struct pk_idmap){0};
  return NULL;
}

struct pk_error *pk_xray_hand_over_pairs(struct pk_xray_pairs *pairs,
                                         struct pk_xray_call_events *call_events,
                                         struct pk_latencies *by_name) {
  for (uint32_t name = 0; name < pairs->durations.by_key.size; name++)
    pk_latencies_move(
        &pairs->durations, name, by_name,
        pk_xray_call_events_name(call_events, pk_xray_function_id(&pairs->call_events, name)));
  return pk_latencies_settle(by_name);
}

void pk_xray_pairs_cleanup(struct pk_xray_pairs *pairs) {
  pk_reader_cleanup(&pairs->cursor.reader);
  pk_xray_batch_cleanup(&pairs->decoded);
  pk_xray_call_events_cleanup(&pairs->call_events);
  PK_FOR_EACH (unpaired, pairs->unpaired)
    pk_xray_batch_cleanup(unpaired);
  free(pairs->unpaired.data);
  pk_latencies_cleanup(&pairs->durations);
}

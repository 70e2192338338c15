#include "call_reader.h"

#include "profkit/support/base/diagnostics.h"

#include <inttypes.h>

enum { GIGA = 1000000000 };

// By default, basic mode records nothing on a thread that has this many entries without an exit.
enum { BASIC_STACK_DEPTH = 64 };

struct pk_xray_call_reader pk_xray_call_reader_start(const struct pk_xray_log *log,
                                                     enum pk_xray_order order) {
  return (struct pk_xray_call_reader){
      log,
      .stream = pk_xray_stream_new(log, pk_xray_log_has_forks(log) ? PK_XRAY_AS_RECORDED : order)};
}

void pk_xray_call_reader_cleanup(struct pk_xray_call_reader *reader) {
  pk_xray_stream_free(reader->stream);
  pk_xray_fork_filter_cleanup(&reader->forks);
  pk_xray_call_events_cleanup(&reader->calls);
  pk_u64_vector_cleanup(&reader->latest_times);
  pk_call_event_vector_cleanup(&reader->spare);
}

struct pk_error *pk_xray_call_reader_next(struct pk_xray_call_reader *reader,
                                          struct pk_xray_batch *batch, bool *is_last) {
  PK_TRY(pk_xray_stream_next(reader->stream, batch));
  *is_last = !batch->size;
  if (pk_xray_log_has_forks(reader->log))
    pk_xray_drop_repeats(&reader->forks, batch);
  return NULL;
}

// Within a few seconds of a known one, the product fits 64 bits, which divide much faster.
static inline uint64_t to_nanoseconds(struct pk_xray_call_reader *reader, uint64_t ticks,
                                      uint64_t frequency) {
  if (!frequency || frequency == GIGA)
    return ticks;
  uint64_t since = ticks - reader->second_in_ticks;
  if (ticks >= reader->second_in_ticks && since < UINT64_MAX / GIGA && frequency > GIGA)
    return reader->second_in_nanoseconds + since * GIGA / frequency;
  reader->second_in_ticks = ticks - ticks % frequency;
  reader->second_in_nanoseconds = ticks / frequency * GIGA;
  pk_u128 time = (pk_u128)ticks * GIGA / frequency;
  return (uint64_t)PK_MIN(time, UINT64_MAX - 1);
}

static inline uint64_t advance(struct pk_xray_call_reader *reader, uint64_t *latest, uint64_t ticks,
                               uint64_t frequency) {
  uint64_t time = to_nanoseconds(reader, ticks, frequency);
  return *latest = PK_MAX(*latest, time - PK_MIN(time, reader->origin));
}

uint64_t pk_xray_call_reader_time(struct pk_xray_call_reader *reader, uint32_t track,
                                  uint64_t ticks) {
  PK_GROW_TO(reader->latest_times, track);
  return advance(reader, &reader->latest_times.data[track], ticks,
                 pk_xray_log_header(reader->log)->frequency);
}

static void add_missing_exits(struct pk_xray_call_reader *reader) {
  struct pk_call_event_vector logged = reader->calls.events, *events = &reader->spare;
  events->size = 0;
  PK_FOR_EACH (event, logged) {
    PK_PUSH(*events, *event);
    if (pk_id_set_has(&reader->unexited->entries, reader->event_count++))
      PK_PUSH(*events,
              (struct pk_call_event){event->time, event->name, event->track, .is_made_up = true});
  }
  reader->calls.events = *events;
  reader->spare = logged;
}

void pk_xray_call_reader_load(struct pk_xray_call_reader *reader,
                              const struct pk_xray_batch *batch) {
  const struct pk_xray_header *header = pk_xray_log_header(reader->log);
  pk_xray_call_events_load(&reader->calls, header, batch);
  PK_GROW_TO(reader->latest_times, reader->calls.tracks.keys.size);
  const struct pk_call_event_vector events = reader->calls.events;
  uint64_t *latest = reader->latest_times.data, frequency = header->frequency;
  PK_FOR_EACH (event, events)
    event->time = advance(reader, &latest[event->track], event->time, frequency);
  if (reader->unexited && reader->unexited->count)
    add_missing_exits(reader);
}

void pk_xray_call_reader_close(struct pk_xray_call_reader *reader,
                               const struct pk_replayer *replayer) {
  bool is_basic = pk_xray_log_header(reader->log)->type == PK_XRAY_BASIC;
  reader->calls.events.size = 0;
  for (uint32_t track = 0; track < replayer->stacks.size; track++) {
    const struct pk_stack *stack = &replayer->stacks.data[track];
    uint64_t unexited =
        reader->unexited ? pk_value_at(&reader->unexited->counts_by_track, track) : 0;
    reader->full_tracks += is_basic && stack->size + unexited == BASIC_STACK_DEPTH;
    for (size_t depth = stack->size; depth--;)
      PK_PUSH(reader->calls.events,
              (struct pk_call_event){reader->latest_times.data[track], stack->data[depth].name,
                                     track & PK_TRACK_MASK});
  }
}

static void report(const struct pk_xray_call_reader *reader, struct pk_provenance *provenance,
                   uint64_t count, const char *verb, const char *noun, const char *rest) {
  const char *name = pk_xray_log_name(reader->log);
  if (!count)
    return;
  pk_warn("%s: %s %" PRIu64 " %s%s %s", name, verb, count, noun, pk_plural(count), rest);
  if (provenance)
    pk_provenance_note(provenance, "In %s: %s %" PRIu64 " %s%s %s.", basename(name), verb, count,
                       noun, pk_plural(count), rest);
}

void pk_xray_call_reader_report(const struct pk_xray_call_reader *reader, uint64_t strays,
                                uint64_t unfinished, struct pk_provenance *provenance) {
  const char *name = pk_xray_log_name(reader->log);
  bool has_ticks = !pk_xray_log_header(reader->log)->frequency;
  if (has_ticks)
    pk_warn("%s: the cycle frequency is 0; a tick is taken for a nanosecond", name);
  if (has_ticks && provenance)
    pk_provenance_note(provenance, "The log has no cycle frequency, so each ns is really a tick.");
  pk_xray_report_repeats(&reader->forks, name);
  report(reader, provenance, strays, "skipped", "exit", "without an entry");
  report(reader, provenance, reader->unexited ? reader->unexited->count : 0, "gave no duration to",
         "call", "left without an exit, as by a throw or a longjmp");
  report(reader, provenance, unfinished, "ended", "unfinished call", "at the thread's last record");
  report(reader, provenance, reader->full_tracks, "probably lost the later calls of", "thread",
         "to basic mode's limit of 64 calls without an exit; record in FDR mode, or with a large "
         "max_stack_depth in XRAY_BASIC_OPTIONS");
  if (provenance && (strays || reader->full_tracks))
    provenance->shortfalls |= reader->full_tracks ? PK_MISSED_WORK : PK_MISSED_RECORDS;
  if (provenance && (unfinished || (reader->unexited && reader->unexited->count)))
    provenance->shortfalls |= PK_MISSED_EXITS;
}

// Each event's time is replaced by its number, so that a call's start tells which entry it had.
struct pk_error *pk_xray_find_unexited(struct pk_xray_call_reader *reader,
                                       struct pk_xray_unexited *unexited) {
  PK_AUTO(pk_replayer) replayer = {.rules.exit_rule = PK_EXIT_UNWINDS};
  PK_AUTO(pk_xray_batch) batch = {0};
  PK_AUTO(pk_calls) calls = {0};
  const struct pk_call_event_vector *events = &reader->calls.events;
  for (bool is_last = false; !is_last;) {
    PK_TRY(pk_xray_call_reader_next(reader, &batch, &is_last));
    pk_xray_call_events_load(&reader->calls, pk_xray_log_header(reader->log), &batch);
    PK_FOR_EACH (event, *events)
      event->time = reader->event_count++;
    pk_replayer_add_tracks(&replayer, reader->calls.tracks.keys.size);
    calls.size = 0;
    uint64_t known = replayer.unwound;
    for (size_t next = 0; pk_replay_calls(&replayer, events->data, events->size, &next, &calls);)
      ;
    for (size_t i = 0; replayer.unwound > known && i < calls.size; i++) {
      if (!calls.data[i].lacks_exit)
        continue;
      pk_id_set_add(&unexited->entries, calls.data[i].start);
      pk_add_value_at(&unexited->counts_by_track, calls.data[i].track, 1);
    }
  }
  unexited->count = replayer.unwound;
  return NULL;
}

struct pk_error *pk_xray_find_origin(const struct pk_xray_recording *recording, uint64_t *origin) {
  *origin = UINT64_MAX;
  for (size_t i = 0; i < recording->log_count; i++) {
    struct pk_xray_log *log = recording->logs[i];
    PK_TRY(pk_xray_log_check(log, recording->threads));
    PK_AUTO(pk_xray_call_reader) reader = {log, .stream = pk_xray_stream_new(log, PK_XRAY_BY_TIME)};
    PK_AUTO(pk_xray_batch) batch = {0};
    PK_TRY(pk_xray_stream_next(reader.stream, &batch));
    uint64_t first =
        batch.size ? pk_xray_call_reader_time(&reader, 0, batch.data[0].tsc) : UINT64_MAX;
    *origin = PK_MIN(*origin, first);
  }
  return NULL;
}

// Logs as a timeline, with a track per thread, and with their arguments and custom events.
#include "call_reader.h"
#include "functions.h"

#include "profkit/model/labels.h"

#include <inttypes.h>

struct emitter {
  struct pk_xray_functions *functions;
  struct pk_timeline *timeline;
  struct pk_xray_call_reader reader;
  struct pk_xray_batch batch;
  struct pk_replayer replayer;
  struct pk_steps steps;
  struct pk_idmap pids;
  struct pk_id_vector processes;    // by id in `pids`
  struct pk_id_vector tracks;       // by the reader's; PK_NO_ID for a thread that is left out
  struct pk_id_vector function_ids; // by the reader's name
  struct pk_event_arguments arguments;
  struct pk_buffer text;
};

static void emitter_cleanup(struct emitter *emitter) {
  pk_xray_call_reader_cleanup(&emitter->reader);
  pk_xray_batch_cleanup(&emitter->batch);
  pk_replayer_cleanup(&emitter->replayer);
  pk_steps_cleanup(&emitter->steps);
  pk_idmap_cleanup(&emitter->pids);
  pk_id_vector_cleanup(&emitter->processes);
  pk_id_vector_cleanup(&emitter->tracks);
  pk_id_vector_cleanup(&emitter->function_ids);
  pk_event_arguments_cleanup(&emitter->arguments);
  pk_buffer_cleanup(&emitter->text);
}

static struct pk_str numbered(struct emitter *emitter, const char *word, uint64_t number) {
  emitter->text.size = 0;
  pk_put_format(&emitter->text, "%s%" PRIu64, word, number);
  return pk_buffer_str(&emitter->text);
}

static uint32_t declare_track(struct emitter *emitter, uint32_t pid, uint32_t tid) {
  uint32_t process = pk_idmap_intern(&emitter->pids, pid);
  if (process == emitter->processes.size)
    PK_PUSH(emitter->processes,
            pk_timeline_add_process(emitter->timeline, pid, numbered(emitter, "process ", pid)));
  if (!pk_keeps_thread(emitter->functions->recording->thread_filter, tid))
    return PK_NO_ID;
  return pk_timeline_add_track(emitter->timeline, emitter->processes.data[process], tid, true,
                               numbered(emitter, "thread ", tid));
}

static void declare_new(struct emitter *emitter) {
  const struct pk_xray_call_events *calls = &emitter->reader.calls;
  pk_replayer_add_tracks(&emitter->replayer, calls->tracks.keys.size);
  while (emitter->tracks.size < calls->tracks.keys.size) {
    uint64_t key = calls->tracks.keys.data[emitter->tracks.size];
    uint32_t track = declare_track(emitter, (uint32_t)(key >> 32), (uint32_t)key);
    PK_PUSH(emitter->tracks, track);
  }
}

// The arguments go to the last entry.
static struct pk_error *emit_loaded(struct emitter *emitter) {
  const struct pk_call_event_vector *events = &emitter->reader.calls.events;
  emitter->steps.size = 0;
  pk_replay_steps(&emitter->replayer, events->data, events->size, &emitter->steps);
  size_t count = emitter->steps.size, last_entry = emitter->arguments.size ? count : 0;
  while (last_entry && !emitter->steps.data[last_entry - 1].is_enter)
    last_entry--;
  for (size_t i = 0; i < count; i++) {
    const struct pk_step *step = &emitter->steps.data[i];
    struct pk_event event = {
        .time = step->time,
        .track = emitter->tracks.data[step->track],
        .function = emitter->function_ids.data[step->name],
        .type = step->is_enter ? PK_BEGIN : PK_END,
        .argument_count = i + 1 == last_entry ? (uint32_t)emitter->arguments.size : 0,
        .arguments = emitter->arguments.data,
    };
    if (event.track != PK_NO_ID)
      PK_TRY(pk_emit(emitter->timeline->sink, &event));
  }
  return NULL;
}

static struct pk_error *emit_calls(struct emitter *emitter, size_t begin, size_t end) {
  pk_xray_call_reader_load(&emitter->reader,
                           &(struct pk_xray_batch){emitter->batch.data + begin, end - begin});
  declare_new(emitter);
  return emit_loaded(emitter);
}

static void gather_arguments(struct emitter *emitter, const struct pk_xray_record *record) {
  struct pk_functions *functions = emitter->timeline->functions;
  struct pk_xray_extra extra = pk_xray_get_extra(&emitter->batch, record);
  for (size_t i = 0; i < extra.argument_count; i++) {
    uint32_t key = pk_intern_text(functions, numbered(emitter, "arg", i));
    PK_PUSH(emitter->arguments, (struct pk_argument){PK_ARGUMENT_NUMBER, pk_text(functions, key),
                                                     .number = pk_xray_argument(extra, i)});
  }
}

static struct pk_error *emit_custom_event(struct emitter *emitter,
                                          const struct pk_xray_record *record) {
  struct pk_xray_call_reader *reader = &emitter->reader;
  uint32_t thread = pk_idmap_intern(&reader->calls.tracks,
                                    pk_xray_thread_key(pk_xray_log_header(reader->log), record));
  declare_new(emitter);
  bool is_typed = record->kind == PK_XRAY_TYPED_EVENT;
  const struct pk_argument arguments[] = {
      {PK_ARGUMENT_TEXT, PK_STR("data"), pk_xray_get_extra(&emitter->batch, record).payload},
      {PK_ARGUMENT_NUMBER, PK_STR("type"), .number = record->type},
  };
  struct pk_event event = {
      .time = pk_xray_call_reader_time(reader, thread, record->tsc),
      .track = emitter->tracks.data[thread],
      .function = pk_functions_add_name(emitter->timeline->functions,
                                        pk_str_of(is_typed ? "typed event" : "custom event")),
      .type = PK_INSTANT,
      .argument_count = 1U + is_typed,
      .arguments = arguments,
  };
  return event.track == PK_NO_ID ? NULL : pk_emit(emitter->timeline->sink, &event);
}

static struct pk_error *emit_batch(struct emitter *emitter) {
  size_t begin = 0;
  for (size_t i = 0; i < emitter->batch.size; i++) {
    const struct pk_xray_record *record = &emitter->batch.data[i];
    bool is_event = pk_xray_is_event(record->kind);
    if (!is_event && !(record->extra && pk_xray_is_enter(record->kind)))
      continue;
    if (!is_event)
      gather_arguments(emitter, record);
    PK_TRY(emit_calls(emitter, begin, i + 1));
    emitter->arguments.size = 0;
    begin = i + 1;
    if (is_event)
      PK_TRY(emit_custom_event(emitter, record));
  }
  return emit_calls(emitter, begin, emitter->batch.size);
}

// Both passes meet the names in one order. They get their labels before the first is written.
static struct pk_error *search_log(struct emitter *emitter, struct pk_xray_unexited *unexited) {
  PK_AUTO(pk_xray_call_reader) search =
      pk_xray_call_reader_start(emitter->reader.log, PK_XRAY_BY_TIME);
  PK_TRY(pk_xray_find_unexited(&search, unexited));
  for (uint32_t name = 0; name < search.calls.names.keys.size; name++)
    PK_PUSH(emitter->function_ids,
            pk_xray_functions_add(emitter->functions, pk_xray_function_id(&search.calls, name)));
  pk_functions_label_all(emitter->timeline->functions);
  return NULL;
}

static struct pk_error *emit_log(struct pk_xray_functions *functions, const struct pk_xray_log *log,
                                 uint64_t origin, struct pk_timeline *timeline) {
  PK_AUTO(pk_xray_unexited) unexited = {0};
  PK_AUTO(emitter) emitter = {functions, timeline, pk_xray_call_reader_start(log, PK_XRAY_BY_TIME),
                              .replayer.rules.exit_rule = PK_EXIT_UNWINDS};
  emitter.reader.unexited = &unexited;
  emitter.reader.origin = origin;
  PK_TRY(search_log(&emitter, &unexited));
  for (bool is_last = false; !is_last;) {
    PK_TRY(pk_xray_call_reader_next(&emitter.reader, &emitter.batch, &is_last));
    PK_TRY(emit_batch(&emitter));
  }
  pk_xray_call_reader_close(&emitter.reader, &emitter.replayer);
  pk_xray_call_reader_report(&emitter.reader, emitter.replayer.strays,
                             emitter.reader.calls.events.size, NULL);
  return emit_loaded(&emitter);
}

struct pk_error *pk_xray_emit_timeline(const struct pk_xray_recording *recording,
                                       struct pk_timeline *timeline) {
  PK_AUTO(pk_xray_functions) functions = {recording, timeline->functions};
  uint64_t origin;
  PK_TRY(pk_xray_find_origin(recording, &origin));
  for (size_t i = 0; i < recording->log_count; i++)
    PK_TRY(emit_log(&functions, recording->logs[i], origin, timeline));
  return pk_xray_functions_check(&functions);
}

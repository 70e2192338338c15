// Chrome's trace-event JSON. Slices are B and E pairs, since viewers round a `dur`.
#include "profkit/export/formats.h"

#include "text.h"

#include <inttypes.h>

// Where a prepared piece of text is; its size is 0 until then.
struct piece {
  size_t offset, size;
};

struct writer {
  const struct pk_timeline *timeline;
  struct pk_buffer *out;
  struct pk_buffer pieces, scratch;
  PK_VECTOR(struct piece) tracks, names;
  PK_VECTOR(bool) has_process;
  bool has_events;
};

static void put_text(struct writer *writer, struct pk_buffer *out, struct pk_str text) {
  writer->scratch.size = 0;
  pk_put_as_utf8(&writer->scratch, text);
  pk_put_json_string(out, pk_buffer_str(&writer->scratch));
}

static void *start(const struct pk_timeline *timeline, struct pk_str description,
                   struct pk_buffer *out) {
  struct writer *writer = PK_NEW(struct writer, 1);
  *writer = (struct writer){timeline, out};
  pk_put(out, "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"profkit\":");
  put_text(writer, out, description);
  pk_put(out, "},\"traceEvents\":[");
  return writer;
}

static void finish(void *state) {
  struct writer *writer = state;
  pk_put(writer->out, "\n]}\n");
  pk_buffer_cleanup(&writer->pieces);
  pk_buffer_cleanup(&writer->scratch);
  free(writer->tracks.data);
  free(writer->names.data);
  free(writer->has_process.data);
  free(writer);
}

static inline void put_piece(struct writer *writer, struct piece piece) {
  pk_put_bytes(writer->out, writer->pieces.data + piece.offset, piece.size);
}

// The format knows only threads, so a track that is none has its `track_kind` for our own reader.
static void put_metadata(struct writer *writer, uint32_t track, const char *kind, uint32_t name,
                         const char *track_kind) {
  pk_put(writer->out, writer->has_events ? ",\n{" : "\n{");
  writer->has_events = true;
  put_piece(writer, writer->tracks.data[track]);
  pk_put_format(writer->out, ",\"ph\":\"M\",\"name\":\"%s_name\",\"args\":{\"name\":", kind);
  put_text(writer, writer->out, pk_text(writer->timeline->functions, name));
  if (track_kind)
    pk_put_format(writer->out, ",\"profkit_track\":\"%s\"", track_kind);
  pk_put(writer->out, "}}");
}

static void declare_track(struct writer *writer, uint32_t id) {
  const struct pk_track *track = &writer->timeline->tracks.data[id];
  const struct pk_process *process = &writer->timeline->processes.data[track->process];
  size_t offset = writer->pieces.size;
  pk_put_format(&writer->pieces, "\"pid\":%" PRIu32 ",\"tid\":%" PRIu32, process->pid, track->tid);
  writer->tracks.data[id] = (struct piece){offset, writer->pieces.size - offset};
  PK_GROW_TO(writer->has_process, track->process);
  if (!writer->has_process.data[track->process])
    put_metadata(writer, id, "process", process->name, NULL);
  writer->has_process.data[track->process] = true;
  put_metadata(writer, id, "thread", track->name,
               track->is_thread ? NULL : pk_track_kind_names[track->kind]);
}

static void prepare_name(struct writer *writer, uint32_t name) {
  size_t offset = writer->pieces.size;
  put_text(writer, &writer->pieces, pk_function_label(writer->timeline->functions, name));
  writer->names.data[name] = (struct piece){offset, writer->pieces.size - offset};
}

static inline void begin_event(struct writer *writer, const struct pk_event *event) {
  struct pk_buffer *out = writer->out;
  pk_put(out, ",\n{");
  put_piece(writer, writer->tracks.data[event->track]);
  pk_put(out, ",\"ts\":");
  char *at = pk_format_u64(pk_buffer_reserve(out, PK_NUMBER_ROOM), event->time / 1000);
  *at++ = '.';
  pk_buffer_commit(out, pk_format_digits(at, (uint32_t)(event->time % 1000), 3));
}

// JavaScript rounds numbers from 2^53 on, so those are strings.
static void put_arguments(struct writer *writer, const struct pk_event *event) {
  struct pk_buffer *out = writer->out;
  size_t count = 0;
  for (const struct pk_argument *argument = event->arguments;
       argument < event->arguments + event->argument_count; argument++) {
    if (argument->type != PK_ARGUMENT_NUMBER && argument->type != PK_ARGUMENT_TEXT)
      continue;
    pk_put(out, count++ ? "," : ",\"args\":{");
    put_text(writer, out, argument->key);
    pk_put_char(out, ':');
    if (argument->type == PK_ARGUMENT_TEXT)
      put_text(writer, out, argument->text);
    else if (argument->number >> 53)
      pk_put_format(out, "\"%" PRIu64 "\"", argument->number);
    else
      pk_put_u64(out, argument->number);
  }
  pk_put(out, count ? "}" : "");
}

static void put(void *state, const struct pk_event *event) {
  struct writer *writer = state;
  struct pk_buffer *out = writer->out;
  PK_GROW_TO(writer->tracks, event->track);
  PK_GROW_TO(writer->names, event->function);
  if (PK_UNLIKELY(!writer->tracks.data[event->track].size))
    declare_track(writer, event->track);
  if (PK_UNLIKELY(!writer->names.data[event->function].size))
    prepare_name(writer, event->function);
  begin_event(writer, event);
  if (event->type == PK_INSTANT)
    pk_put(out, ",\"ph\":\"i\",\"s\":\"t\",\"name\":");
  else
    pk_put(out, event->type == PK_BEGIN ? ",\"ph\":\"B\",\"name\":" : ",\"ph\":\"E\",\"name\":");
  put_piece(writer, writer->names.data[event->function]);
  if (event->argument_count)
    put_arguments(writer, event);
  pk_put_char(out, '}');
  for (size_t i = 0; i < event->argument_count; i++) {
    const struct pk_argument *argument = &event->arguments[i];
    if (argument->type != PK_ARGUMENT_FLOW_OUT && argument->type != PK_ARGUMENT_FLOW_IN)
      continue;
    begin_event(writer, event);
    pk_put(out,
           argument->type == PK_ARGUMENT_FLOW_OUT ? ",\"ph\":\"s\"" : ",\"ph\":\"f\",\"bp\":\"e\"");
    pk_put(out, ",\"cat\":\"gpu\",\"name\":\"launch\",\"id\":");
    pk_put_u64(out, argument->number);
    pk_put_char(out, '}');
  }
}

static const struct pk_timeline_writer timeline_writer = {start, put, finish};
const struct pk_export pk_chrome_export = {{".json"}, &timeline_writer};

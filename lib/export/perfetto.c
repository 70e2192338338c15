// Perfetto's track events, on one sequence with interned names.
#include "profkit/export/formats.h"

#include "profkit/support/codec/protobuf.h"

enum { TRACE_PACKET = 1 };
enum {
  PACKET_CHROME_EVENTS = 5,
  PACKET_TIME = 8,
  PACKET_SEQUENCE = 10,
  PACKET_EVENT = 11,
  PACKET_INTERNED = 12,
  PACKET_FLAGS = 13,
  PACKET_TRACK = 60
};
enum { CHROME_METADATA = 2, METADATA_NAME = 1, METADATA_TEXT = 2 };
enum { STATE_CLEARED = 1, NEEDS_STATE = 2 };
enum { TRACK_UUID = 1, TRACK_NAME = 2, TRACK_PROCESS = 3, TRACK_THREAD = 4, TRACK_PARENT = 5 };
enum { OWNER_PID = 1, THREAD_TID = 2, THREAD_NAME = 5, PROCESS_NAME = 6 };
enum {
  EVENT_ANNOTATION = 4,
  EVENT_TYPE = 9,
  EVENT_NAME = 10,
  EVENT_TRACK = 11,
  EVENT_FLOW = 47,
  EVENT_FLOW_END = 48
};
enum { ANNOTATION_UINT = 3, ANNOTATION_STRING = 6, ANNOTATION_POINTER = 7, ANNOTATION_NAME = 10 };
enum { INTERNED_NAMES = 2, INTERNED_ID = 1, INTERNED_TEXT = 2 };

struct writer {
  const struct pk_timeline *timeline;
  struct pk_buffer *out;
  PK_VECTOR(bool) has_process, has_track, has_name;
};

static size_t begin_packet(struct pk_buffer *out, unsigned flags) {
  size_t packet = pk_proto_begin(out, TRACE_PACKET);
  pk_proto_number(out, PACKET_SEQUENCE, 1);
  if (flags)
    pk_proto_number(out, PACKET_FLAGS, flags);
  return packet;
}

// Perfetto lists this as `cr-profkit` in its table of metadata.
static void put_description(struct pk_buffer *out, struct pk_str description) {
  size_t packet = begin_packet(out, 0), bundle = pk_proto_begin(out, PACKET_CHROME_EVENTS);
  size_t metadata = pk_proto_begin(out, CHROME_METADATA);
  pk_proto_text(out, METADATA_NAME, PK_STR("profkit"));
  pk_proto_text(out, METADATA_TEXT, description);
  pk_proto_end(out, metadata);
  pk_proto_end(out, bundle);
  pk_proto_end(out, packet);
}

static void *start(const struct pk_timeline *timeline, struct pk_str description,
                   struct pk_buffer *out) {
  struct writer *writer = PK_NEW(struct writer, 1);
  *writer = (struct writer){timeline, out};
  pk_proto_end(out, begin_packet(out, STATE_CLEARED));
  put_description(out, description);
  return writer;
}

static void finish(void *state) {
  struct writer *writer = state;
  free(writer->has_process.data);
  free(writer->has_track.data);
  free(writer->has_name.data);
  free(writer);
}

static uint64_t process_uuid(uint32_t process) { return (UINT64_C(1) << 32) + process; }

static void declare_process(struct writer *writer, uint32_t id) {
  struct pk_buffer *out = writer->out;
  const struct pk_process *process = &writer->timeline->processes.data[id];
  size_t packet = begin_packet(out, 0), track = pk_proto_begin(out, PACKET_TRACK);
  pk_proto_number(out, TRACK_UUID, process_uuid(id));
  size_t owner = pk_proto_begin(out, TRACK_PROCESS);
  pk_proto_number(out, OWNER_PID, process->pid);
  pk_proto_text(out, PROCESS_NAME, pk_text(writer->timeline->functions, process->name));
  pk_proto_end(out, owner);
  pk_proto_end(out, track);
  pk_proto_end(out, packet);
  writer->has_process.data[id] = true;
}

static void declare_track(struct writer *writer, uint32_t id) {
  struct pk_buffer *out = writer->out;
  const struct pk_track *track = &writer->timeline->tracks.data[id];
  struct pk_str name = pk_text(writer->timeline->functions, track->name);
  PK_GROW_TO(writer->has_process, track->process);
  if (!writer->has_process.data[track->process])
    declare_process(writer, track->process);
  size_t packet = begin_packet(out, 0), descriptor = pk_proto_begin(out, PACKET_TRACK);
  pk_proto_number(out, TRACK_UUID, id + UINT64_C(1));
  if (track->is_thread) {
    size_t owner = pk_proto_begin(out, TRACK_THREAD);
    pk_proto_number(out, OWNER_PID, writer->timeline->processes.data[track->process].pid);
    pk_proto_number(out, THREAD_TID, track->tid);
    pk_proto_text(out, THREAD_NAME, name);
    pk_proto_end(out, owner);
  } else {
    pk_proto_text(out, TRACK_NAME, name);
    pk_proto_number(out, TRACK_PARENT, process_uuid(track->process));
  }
  pk_proto_end(out, descriptor);
  pk_proto_end(out, packet);
  writer->has_track.data[id] = true;
}

static void declare_name(struct writer *writer, uint32_t name) {
  struct pk_buffer *out = writer->out;
  size_t packet = begin_packet(out, NEEDS_STATE), interned = pk_proto_begin(out, PACKET_INTERNED);
  size_t entry = pk_proto_begin(out, INTERNED_NAMES);
  pk_proto_number(out, INTERNED_ID, name + UINT64_C(1));
  pk_proto_text(out, INTERNED_TEXT, pk_function_label(writer->timeline->functions, name));
  pk_proto_end(out, entry);
  pk_proto_end(out, interned);
  pk_proto_end(out, packet);
  writer->has_name.data[name] = true;
}

static void put_argument(struct pk_buffer *out, const struct pk_argument *argument) {
  if (argument->type == PK_ARGUMENT_FLOW_OUT || argument->type == PK_ARGUMENT_FLOW_IN) {
    pk_put_uleb(
        out, (uint64_t)(argument->type == PK_ARGUMENT_FLOW_OUT ? EVENT_FLOW : EVENT_FLOW_END) << 3 |
                 PK_WIRE_FIXED64);
    pk_put_le64(out, argument->number);
    return;
  }
  size_t annotation = pk_proto_begin(out, EVENT_ANNOTATION);
  pk_proto_text(out, ANNOTATION_NAME, argument->key);
  if (argument->type == PK_ARGUMENT_TEXT)
    pk_proto_text(out, ANNOTATION_STRING, argument->text);
  else // Perfetto would show a larger number as negative.
    pk_proto_number(out, argument->number > INT64_MAX ? ANNOTATION_POINTER : ANNOTATION_UINT,
                    argument->number);
  pk_proto_end(out, annotation);
}

static inline char *format_field(char *at, unsigned field, uint64_t value) {
  *at++ = (char)(field << 3);
  return pk_format_uleb(at, value);
}

// The event stands last in its packet, so that arguments can be added to both.
static void put(void *state, const struct pk_event *event) {
  struct writer *writer = state;
  struct pk_buffer *out = writer->out;
  PK_GROW_TO(writer->has_track, event->track);
  PK_GROW_TO(writer->has_name, event->function);
  if (PK_UNLIKELY(!writer->has_track.data[event->track]))
    declare_track(writer, event->track);
  if (PK_UNLIKELY(!writer->has_name.data[event->function]))
    declare_name(writer, event->function);

  char *packet = pk_buffer_reserve(out, 64) + 2;
  char *at = format_field(format_field(packet, PACKET_TIME, event->time), PACKET_SEQUENCE, 1);
  bool is_named = event->type != PK_END;
  at = is_named ? format_field(at, PACKET_FLAGS, NEEDS_STATE) : at;
  char *body = at + 2;
  at = format_field(format_field(body, EVENT_TYPE, event->type), EVENT_TRACK,
                    event->track + UINT64_C(1));
  at = is_named ? format_field(at, EVENT_NAME, event->function + UINT64_C(1)) : at;
  packet[-2] = TRACE_PACKET << 3 | PK_WIRE_LENGTH;
  packet[-1] = (char)(at - packet);
  body[-2] = PACKET_EVENT << 3 | PK_WIRE_LENGTH;
  body[-1] = (char)(at - body);
  pk_buffer_commit(out, at);
  if (!event->argument_count)
    return;
  size_t packet_start = (size_t)(packet - out->data), event_start = (size_t)(body - out->data);
  for (size_t i = 0; i < event->argument_count; i++)
    put_argument(out, &event->arguments[i]);
  pk_proto_end(out, event_start);
  pk_proto_end(out, packet_start);
}

static const struct pk_timeline_writer timeline_writer = {start, put, finish};
const struct pk_export pk_perfetto_export = {
    {".pftrace", ".perfetto", ".perfetto-trace"}, &timeline_writer, .kind = PK_OUTPUT_BINARY};

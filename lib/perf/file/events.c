// perf_event_attr, which grows with the kernel: a longer one is cut, and a shorter one padded with
// 0.
#include "format.h"

#include <inttypes.h>

enum {
  TYPE = 0,
  SIZE = 4,
  CONFIG = 8,
  PERIOD = 16,
  SAMPLE_TYPE = 24,
  READ_FORMAT = 32,
  FLAGS = 40,
  BRANCH_SAMPLE_TYPE = 72,
  SAMPLE_REGS_USER = 80,
  SAMPLE_MAX_STACK = 108,
  KNOWN_SIZE = 112,
};

enum { INHERIT = 1, EXCLUDE_USER = 4, EXCLUDE_KERNEL = 5, FREQUENCY = 10, SAMPLE_ID_ALL = 18 };
enum { HARDWARE, SOFTWARE, TRACEPOINT, CACHE, RAW };
enum {
  FIRST_ATTR_SIZE = 64,
  KNOWN_READ_FORMAT = 0x1f,
  DEFAULT_MAX_FRAMES = 127,
  EVENT_LIMIT = 1000
};

bool pk_perf_event_is_time(const struct pk_perf_event *event) {
  enum { CPU_CLOCK, TASK_CLOCK };
  return event->type == SOFTWARE && event->config <= TASK_CLOCK;
}

bool pk_perf_event_is_dummy(const struct pk_perf_event *event) {
  enum { DUMMY = 9 };
  return event->type == SOFTWARE && event->config == DUMMY;
}

size_t pk_perf_attr_size(const struct pk_perf_recording *recording, struct pk_str bytes) {
  size_t size =
      bytes.size >= FIRST_ATTR_SIZE ? pk_load32(bytes.data + SIZE, recording->big_endian) : 0;
  return PK_MIN(PK_MAX(size, FIRST_ATTR_SIZE), bytes.size);
}

// A big-endian compiler fills each byte of a bit-field from the top.
static bool has_flag(const char *attr, unsigned bit, bool big_endian) {
  return (uint8_t)attr[FLAGS + bit / 8] >> (big_endian ? 7 - bit % 8 : bit % 8) & 1;
}

static struct pk_perf_event parse_attr(const char *attr, bool big_endian) {
  unsigned max_frames = pk_load16(attr + SAMPLE_MAX_STACK, big_endian);
  return (struct pk_perf_event){
      .type = pk_load32(attr + TYPE, big_endian),
      .config = pk_load64(attr + CONFIG, big_endian),
      .period = pk_load64(attr + PERIOD, big_endian),
      .fields = pk_load64(attr + SAMPLE_TYPE, big_endian),
      .read_format = pk_load64(attr + READ_FORMAT, big_endian),
      .branch_filter = pk_load64(attr + BRANCH_SAMPLE_TYPE, big_endian),
      .user_registers = pk_load64(attr + SAMPLE_REGS_USER, big_endian),
      .max_frames = max_frames ? max_frames : DEFAULT_MAX_FRAMES,
      .is_inherited = has_flag(attr, INHERIT, big_endian),
      .excludes_user = has_flag(attr, EXCLUDE_USER, big_endian),
      .excludes_kernel = has_flag(attr, EXCLUDE_KERNEL, big_endian),
      .has_trailers = has_flag(attr, SAMPLE_ID_ALL, big_endian),
  };
}

struct pk_error *pk_perf_add_event(struct pk_perf_recording *recording, struct pk_str attr,
                                   struct pk_str ids) {
  if (attr.size < FIRST_ATTR_SIZE)
    return pk_error_new("an event's description is cut short");
  if (recording->events.size == EVENT_LIMIT)
    return pk_error_new("there are more than %d events", EVENT_LIMIT);
  char padded[KNOWN_SIZE] = {0};
  memcpy(padded, attr.data, PK_MIN(pk_perf_attr_size(recording, attr), sizeof padded));
  struct pk_perf_event event = parse_attr(padded, recording->big_endian);
  // The period is then a frequency, which the kernel turns into a fixed period only for a clock.
  if (has_flag(padded, FREQUENCY, recording->big_endian))
    event.period = pk_perf_event_is_time(&event) ? 1000000000 / PK_MAX(event.period, 1) : 1;
  if (event.fields & PK_PERF_READ && event.read_format > KNOWN_READ_FORMAT)
    return pk_error_new("samples hold counters in the unknown form 0x%" PRIx64, event.read_format);
  bool has_times = event.fields & PK_PERF_TIME && event.has_trailers;
  recording->has_times = has_times && (recording->has_times || !recording->events.size);
  recording->has_counter_values |= (event.fields & PK_PERF_READ) != 0;
  for (size_t at = 0; at + 8 <= ids.size; at += 8)
    if (pk_idmap_intern(&recording->ids, pk_load64(ids.data + at, recording->big_endian)) ==
        recording->events_by_id.size)
      PK_PUSH(recording->events_by_id, (uint32_t)recording->events.size);
  PK_PUSH(recording->events, event);
  return NULL;
}

// The records that perf makes up have the id 0.
uint32_t pk_perf_event_by_id(const struct pk_perf_recording *recording, uint64_t id) {
  uint32_t found = pk_idmap_find(&recording->ids, id);
  if (found != PK_NO_ID)
    return recording->events_by_id.data[found];
  return recording->events.size && (!id || recording->events.size == 1) ? 0 : PK_NO_ID;
}

// All events of a recording have their id in the same place.
uint32_t pk_perf_event_of(const struct pk_perf_recording *recording,
                          const struct pk_perf_record *record) {
  if (recording->events.size <= 1)
    return recording->events.size ? 0 : PK_NO_ID;
  const struct pk_perf_event *first = recording->events.data;
  bool is_sample = record->type == PK_PERF_SAMPLE;
  if (!(first->fields & (PK_PERF_ID | PK_PERF_IDENTIFIER)) || !(is_sample || first->has_trailers))
    return 0;
  uint64_t in_between = is_sample ? PK_PERF_IP | PK_PERF_TID | PK_PERF_TIME | PK_PERF_ADDR
                                  : PK_PERF_STREAM_ID | PK_PERF_CPU;
  size_t distance = first->fields & PK_PERF_IDENTIFIER
                        ? 0
                        : 8 * (size_t)__builtin_popcountll(first->fields & in_between);
  if (distance + 8 > record->body.size)
    return PK_NO_ID;
  size_t offset = is_sample ? distance : record->body.size - distance - 8;
  return pk_perf_event_by_id(recording,
                             pk_load64(record->body.data + offset, recording->big_endian));
}

static void put_name_by_type(struct pk_buffer *out, const struct pk_perf_event *event) {
  static const char *const hardware[] = {"cycles",
                                         "instructions",
                                         "cache-references",
                                         "cache-misses",
                                         "branches",
                                         "branch-misses",
                                         "bus-cycles",
                                         "stalled-cycles-frontend",
                                         "stalled-cycles-backend",
                                         "ref-cycles"};
  static const char *const software[] = {
      "cpu-clock",    "task-clock",   "page-faults",      "context-switches", "cpu-migrations",
      "minor-faults", "major-faults", "alignment-faults", "emulation-faults", "dummy"};
  // On a hybrid processor the upper half says which kind of core counted.
  if (event->type == HARDWARE && (uint32_t)event->config < PK_COUNT(hardware))
    pk_put(out, hardware[(uint32_t)event->config]);
  else if (event->type == SOFTWARE && event->config < PK_COUNT(software))
    pk_put(out, software[event->config]);
  else if (event->type == RAW)
    pk_put_format(out, "r%" PRIx64, event->config);
  else
    pk_put_format(out, "type%" PRIu32 "-0x%" PRIx64, event->type, event->config);
  if (event->excludes_kernel != event->excludes_user)
    pk_put(out, event->excludes_kernel ? ":u" : ":k");
}

void pk_perf_finish_names(struct pk_perf_recording *recording) {
  PK_AUTO(pk_strpool) *names = pk_strpool_new();
  PK_AUTO(pk_id_vector) uses = {0};
  PK_AUTO(pk_buffer) name = {0};
  PK_FOR_EACH (event, recording->events) {
    name.size = 0;
    if (event->name)
      pk_put(&name, event->name);
    else
      put_name_by_type(&name, event);
    uint32_t id = pk_strpool_intern(names, pk_buffer_str(&name));
    PK_GROW_TO(uses, id);
    if (uses.data[id]++)
      pk_put_format(&name, "#%" PRIu32, uses.data[id]);
    event->name = pk_arena_copy(&recording->texts, pk_buffer_str(&name)).data;
  }
}

// A sample has the fields of its event, in this order, each a u64 unless said:
//   identifier ip pid:u32,tid:u32 time addr id stream_id cpu period
//   counters   chain: count, addresses   raw: size:u32, bytes
//   branches: count, [index], count * {from, to, flags}, [count * counters]
//   registers: abi, and unless that is 0 the values   stack: size, and unless that is 0 bytes,
//   valid
// Later fields are not needed.
#include "profkit/perf/samples.h"

#include "format.h"

enum { TIME_ENABLED = 1, TIME_RUNNING = 2, WITH_ID = 4, IS_GROUP = 8, WITH_LOST = 16 };

#define DEFERRED_MARKER ((uint64_t)-640)

void pk_perf_reader_cleanup(struct pk_perf_reader *reader) {
  pk_buffer_cleanup(&reader->bytes);
  pk_buffer_cleanup(&reader->deferred);
  pk_idmap_cleanup(&reader->counters);
  pk_u64_vector_cleanup(&reader->counter_values);
}

static struct pk_perf_words take_words(struct pk_perf_cursor *cursor, uint64_t count) {
  struct pk_str bytes = pk_cursor_take(&cursor->bytes, 8 * PK_MIN(count, UINT32_MAX));
  return (struct pk_perf_words){bytes.data, bytes.size / 8, cursor->big_endian};
}

static uint64_t take_if(struct pk_perf_cursor *cursor, uint64_t is_there) {
  return is_there ? pk_perf_take64(cursor) : 0;
}

static size_t count_bits(uint64_t bits) { return (size_t)__builtin_popcountll(bits); }

// Alone: value [enabled] [running] [id] [lost]. A group: count [enabled] [running], and for each
// member value [id] [lost].
struct counters {
  struct pk_perf_words words;
  size_t stride, id_offset; // the latter is 0 without ids
};

static struct counters take_counters(struct pk_perf_cursor *cursor, uint64_t format) {
  size_t times = count_bits(format & (TIME_ENABLED | TIME_RUNNING));
  size_t stride = 1 + count_bits(format & (WITH_ID | WITH_LOST));
  if (!(format & IS_GROUP))
    return (struct counters){take_words(cursor, stride + times), stride + times,
                             format & WITH_ID ? 1 + times : 0};
  uint64_t count = pk_perf_take64(cursor);
  take_words(cursor, times);
  return (struct counters){take_words(cursor, PK_MIN(count, UINT32_MAX) * stride), stride,
                           format & WITH_ID ? 1 : 0};
}

static void take_branches(struct pk_perf_cursor *cursor, uint64_t filter,
                          struct pk_perf_sample *sample) {
  uint64_t count = pk_perf_take64(cursor);
  take_if(cursor, filter & PK_PERF_BRANCH_INDEX);
  sample->branches = take_words(cursor, 3 * PK_MIN(count, UINT32_MAX));
  take_words(cursor, filter & PK_PERF_BRANCH_COUNTERS ? count : 0);
}

static void take_user_state(struct pk_perf_cursor *cursor, const struct pk_perf_event *event,
                            struct pk_perf_sample *sample) {
  enum { ABI_32 = 1 };
  uint64_t abi = take_if(cursor, event->fields & PK_PERF_REGS_USER);
  sample->has_32_bit_registers = abi == ABI_32;
  sample->registers = take_words(cursor, abi ? count_bits(event->user_registers) : 0);
  sample->stack =
      pk_cursor_take(&cursor->bytes, take_if(cursor, event->fields & PK_PERF_STACK_USER));
  uint64_t valid = take_if(cursor, sample->stack.size);
  sample->stack.size = PK_MIN(sample->stack.size, valid);
}

static void parse_sample(struct pk_perf_cursor *cursor, const struct pk_perf_event *event,
                         struct pk_perf_sample *sample, struct counters *counters) {
  uint64_t fields = event->fields;
  take_if(cursor, fields & PK_PERF_IDENTIFIER);
  sample->address = take_if(cursor, fields & PK_PERF_IP);
  sample->pid = fields & PK_PERF_TID ? (int32_t)pk_perf_take32(cursor) : 0;
  sample->tid = fields & PK_PERF_TID ? (int32_t)pk_perf_take32(cursor) : 0;
  sample->time = take_if(cursor, fields & PK_PERF_TIME);
  take_words(cursor,
             count_bits(fields & (PK_PERF_ADDR | PK_PERF_ID | PK_PERF_STREAM_ID | PK_PERF_CPU)));
  sample->weight = fields & PK_PERF_PERIOD ? pk_perf_take64(cursor) : event->period;
  if (fields & PK_PERF_READ)
    *counters = take_counters(cursor, event->read_format);
  sample->chain = take_words(cursor, take_if(cursor, fields & PK_PERF_CALLCHAIN));
  if (fields & PK_PERF_RAW)
    pk_cursor_take(&cursor->bytes, pk_perf_take32(cursor));
  if (fields & PK_PERF_BRANCH_STACK)
    take_branches(cursor, event->branch_filter, sample);
  if (fields & (PK_PERF_REGS_USER | PK_PERF_STACK_USER))
    take_user_state(cursor, event, sample);
}

// Such a chain ends in a marker and a cookie, by which a later record gives its user part.
static struct pk_error *fetch_deferred_chain(struct pk_perf_reader *reader,
                                             const struct pk_perf_recording *recording,
                                             struct pk_perf_sample *sample) {
  size_t count = sample->chain.size;
  if (count < 2 || pk_perf_word(sample->chain, count - 2) != DEFERRED_MARKER)
    return NULL;
  uint32_t id = pk_idmap_find(&recording->cookies, pk_perf_word(sample->chain, count - 1));
  sample->chain.size -= 2;
  sample->lacks_deferred_chain = id == PK_NO_ID;
  if (id == PK_NO_ID)
    return NULL;
  struct pk_perf_chunk place = recording->deferred_chains.data[id];
  size_t size = place.end - place.begin;
  char *words = pk_buffer_reserve(&reader->deferred, size);
  sample->deferred_chain = (struct pk_perf_words){words, size / 8, recording->big_endian};
  return pk_input_read(recording->streams.data[place.stream], place.begin, words, size);
}

// The threads that inherit a counter each have their own value under its id.
static void take_each_counter(struct pk_perf_reader *reader,
                              const struct pk_perf_recording *recording, struct counters counters,
                              struct pk_perf_sample sample, pk_perf_sample_taker *take,
                              void *context) {
  uint32_t thread = recording->events.data[sample.event].is_inherited ? (uint32_t)sample.tid : 0;
  for (size_t at = 0; at < counters.words.size; at += counters.stride) {
    uint64_t value = pk_perf_word(counters.words, at);
    uint64_t id = pk_perf_word(counters.words, at + counters.id_offset);
    uint32_t counter =
        pk_idmap_intern(&reader->counters, pk_pair(pk_idmap_find(&recording->ids, id), thread));
    PK_GROW_TO(reader->counter_values, counter);
    uint64_t previous = reader->counter_values.data[counter];
    reader->counter_values.data[counter] = value;
    sample.weight = value - PK_MIN(value, previous);
    sample.event = pk_perf_event_by_id(recording, id);
    if (sample.weight && sample.event != PK_NO_ID)
      take(context, &sample);
  }
}

static enum pk_perf_mode mode_of(const struct pk_perf_record *record) {
  unsigned mode = record->misc & PK_PERF_MODE_BITS;
  return mode == PK_PERF_KERNEL_MODE ? PK_PERF_IN_KERNEL
         : mode <= PK_PERF_USER_MODE ? PK_PERF_IN_USER
                                     : PK_PERF_ELSEWHERE;
}

struct pk_error *pk_perf_read_samples(struct pk_perf_reader *reader,
                                      const struct pk_perf_recording *recording, size_t index,
                                      pk_perf_sample_taker *take, void *context) {
  struct pk_perf_chunk chunk = recording->chunks.data[index];
  const struct pk_input *input = recording->streams.data[chunk.stream];
  size_t size = chunk.end - chunk.begin;
  char *bytes = pk_buffer_reserve(&reader->bytes, size + PK_PERF_HEADER_SIZE);
  PK_TRY(pk_input_read(input, chunk.begin, bytes, size));
  struct pk_perf_record record;
  for (size_t at = 0; at < size; at += record.size) {
    record = pk_perf_record_at(bytes + at, recording->big_endian);
    if (record.size < PK_PERF_HEADER_SIZE || record.size > size - at)
      return pk_error_new("%s: the file changed while it was being read", input->name);
    uint32_t event =
        record.type == PK_PERF_SAMPLE ? pk_perf_event_of(recording, &record) : PK_NO_ID;
    if (event == PK_NO_ID)
      continue;
    struct pk_perf_sample sample = {.event = event, .mode = mode_of(&record)};
    struct pk_perf_cursor cursor = pk_perf_cursor_start(recording, record.body);
    struct counters counters = {0};
    parse_sample(&cursor, &recording->events.data[event], &sample, &counters);
    if (cursor.bytes.fault)
      return pk_input_at_offset(input, chunk.begin + at,
                                pk_error_new("a sample is too short for its fields"));
    sample.moment =
        recording->has_times ? sample.time : pk_perf_place(chunk.stream, chunk.begin + at);
    PK_TRY(fetch_deferred_chain(reader, recording, &sample));
    if (counters.id_offset)
      take_each_counter(reader, recording, counters, sample, take, context);
    else
      take(context, &sample);
  }
  return NULL;
}

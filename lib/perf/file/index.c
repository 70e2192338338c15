// The first pass: it checks each record's size, counts the samples, divides them into chunks, and
// hands the other records on.
#include "format.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/io/decompress.h"
#include "profkit/support/io/reader.h"

#include <inttypes.h>

enum { WINDOW = 1 << 18, CHUNK_SIZE = 1 << 20, BLOCK_SIZE = 1 << 17, UNLIMITED_SIZE = 128 << 20 };

// simpleperf's own types, which are the highest, lie below this. Text does not.
enum { TYPE_LIMIT = 1 << 16 };

struct pass {
  struct pk_perf_recording *recording;
  struct pk_input *input;
  struct pk_reader reader;
  struct pk_perf_chunk chunk; // empty until it has a sample
  struct pk_progress progress;

  // The payloads of all compressed records are one stream, which may never be ended.
  bool may_be_packed;
  const struct pk_decompressor *decompressor;
  void *state;
  struct pk_buffer block;
  struct pk_spool *unpacked;
};

static void pass_cleanup(struct pass *pass) {
  pk_reader_cleanup(&pass->reader);
  pk_progress_cleanup(&pass->progress);
  if (pass->decompressor)
    pass->decompressor->finish(pass->state);
  pk_buffer_cleanup(&pass->block);
  pk_spool_free(pass->unpacked);
}

static void end_chunk(struct pass *pass) {
  if (pass->chunk.end > pass->chunk.begin)
    PK_PUSH(pass->recording->chunks, pass->chunk);
  pk_progress_advance(&pass->progress, pass->chunk.end - pass->chunk.begin);
  pass->chunk.begin = pass->chunk.end = 0;
}

static void count_sample(struct pass *pass, const struct pk_perf_record *record, uint64_t offset) {
  struct pk_perf_recording *recording = pass->recording;
  uint32_t id = pk_perf_event_of(recording, record);
  if (id == PK_NO_ID) {
    recording->unknown_samples++;
    return;
  }
  struct pk_perf_event *event = &recording->events.data[id];
  event->sample_count++;
  recording->sample_count++;
  size_t before_time = 8 * (size_t)__builtin_popcountll(
                               event->fields & (PK_PERF_IDENTIFIER | PK_PERF_IP | PK_PERF_TID));
  if (event->fields & PK_PERF_TIME && before_time + 8 <= record->body.size) {
    uint64_t time = pk_load64(record->body.data + before_time, recording->big_endian);
    recording->first_time = PK_MIN(recording->first_time, time);
  }
  if (offset - pass->chunk.begin > CHUNK_SIZE)
    end_chunk(pass);
  if (!pass->chunk.end)
    pass->chunk.begin = offset;
  pass->chunk.end = offset + record->size;
}

static struct pk_error *unpack(struct pass *pass, struct pk_str packed, uint64_t offset) {
  if (!pass->decompressor && packed.size) {
    pass->decompressor = pk_find_decompressor(packed);
    if (!pass->decompressor)
      return pk_error_new("a compressed record does not hold zstd data");
    pass->state = pass->decompressor->start();
    pass->unpacked = pk_spool_new();
  }
  for (bool is_full = false; packed.size || is_full;) {
    pass->block.size = 0;
    pk_buffer_reserve(&pass->block, BLOCK_SIZE);
    if (pass->decompressor->unpack(pass->state, &packed, &pass->block) > PK_UNPACK_END)
      return pk_error_new("a compressed record is damaged");
    is_full = pass->block.size == pass->block.capacity;
    PK_TRY(pk_spool_append(pass->unpacked, pk_buffer_str(&pass->block)));
    uint64_t size = pk_spool_size(pass->unpacked);
    if (size > UNLIMITED_SIZE && size / pass->decompressor->max_expansion > offset)
      return pk_error_new("compressed records expand to more than %u times their size",
                          pass->decompressor->max_expansion);
  }
  return NULL;
}

static struct pk_error *read_record(struct pass *pass, const struct pk_perf_record *record,
                                    uint64_t offset) {
  if (record->type == PK_PERF_SAMPLE) {
    count_sample(pass, record, offset);
    return NULL;
  }
  if (record->type != PK_PERF_COMPRESSED && record->type != PK_PERF_COMPRESSED2)
    return pk_perf_read_side_record(pass->recording, record, pass->chunk.stream, offset);
  if (!pass->may_be_packed)
    return pk_error_new("a compressed record holds another");
  struct pk_perf_cursor cursor = pk_perf_cursor_start(pass->recording, record->body);
  uint64_t size = record->type == PK_PERF_COMPRESSED2 ? pk_perf_take64(&cursor) : record->body.size;
  struct pk_str packed = pk_cursor_take(&cursor.bytes, size);
  return cursor.bytes.fault ? pk_error_new("a compressed record is too short")
                            : unpack(pass, packed, offset);
}

// Two kinds of record are followed by data that their size does not count.
static uint64_t count_following_bytes(const struct pass *pass,
                                      const struct pk_perf_record *record) {
  struct pk_perf_cursor cursor = pk_perf_cursor_start(pass->recording, record->body);
  return record->type == PK_PERF_TRACING_DATA ? pk_perf_take32(&cursor)
         : record->type == PK_PERF_AUXTRACE   ? pk_perf_take64(&cursor)
                                              : 0;
}

static struct pk_error *report_cut(struct pass *pass, uint64_t offset) {
  if (pass->input->loss)
    return NULL;
  return pk_input_cut_short(
      pass->input, pass->reader.limit - offset,
      pk_input_at_offset(pass->input, offset, pk_error_new("a record is cut short")));
}

// With `perf record -o -`, what the program prints goes into the same pipe.
static struct pk_error *explain_bad_record(struct pass *pass, uint64_t offset) {
  bool is_text = pass->recording->is_pipe;
  for (struct pk_reader *reader = &pass->reader; is_text && pk_reader_remaining(reader);
       reader->at = reader->end) {
    PK_TRY(pk_reader_need(reader, 1));
    is_text = !memchr(reader->at, 0, pk_reader_available(reader));
  }
  if (is_text) {
    pk_note("%s: left out %" PRIu64 " bytes of text after the last record", pass->input->name,
            pass->reader.limit - offset);
    return NULL;
  }
  struct pk_error *error =
      pk_input_at_offset(pass->input, offset, pk_error_new("this is no record"));
  if (pass->recording->is_pipe)
    error->hint = "with `perf record -o -`, send the program's own output elsewhere";
  return pk_input_cut_short(pass->input, pass->reader.limit - offset, error);
}

static struct pk_error *read_records(struct pass *pass) {
  struct pk_reader *reader = &pass->reader;
  bool big_endian = pass->recording->big_endian;
  while (pk_reader_remaining(reader)) {
    uint64_t offset = pk_reader_offset(reader);
    PK_TRY(pk_reader_need(reader, PK_PERF_HEADER_SIZE));
    // The reader pads with zeros, so that even a header that is cut short can be looked at.
    struct pk_perf_record record = pk_perf_record_at(reader->at, big_endian);
    bool has_header = pk_reader_available(reader) >= PK_PERF_HEADER_SIZE;
    if (record.type >= TYPE_LIMIT || (has_header && record.size < PK_PERF_HEADER_SIZE))
      return explain_bad_record(pass, offset);
    if (!has_header || record.size > pk_reader_remaining(reader))
      return report_cut(pass, offset);
    PK_TRY(pk_reader_need(reader, record.size));
    record = pk_perf_record_at(reader->at, big_endian);
    struct pk_error *error = read_record(pass, &record, offset);
    if (error)
      return pk_input_at_offset(pass->input, offset, error);
    reader->at += record.size;
    uint64_t following = count_following_bytes(pass, &record);
    if (following > pk_reader_remaining(reader))
      return report_cut(pass, offset);
    if (following) {
      end_chunk(pass);
      pk_reader_skip(reader, following);
    }
  }
  return NULL;
}

static struct pk_error *index_part(struct pk_perf_recording *recording, struct pk_perf_chunk whole,
                                   struct pk_spool **unpacked) {
  PK_AUTO(pass) pass = {recording, recording->streams.data[whole.stream],
                        .chunk.stream = whole.stream, .may_be_packed = unpacked,
                        .progress = pk_progress_start("reading", whole.end - whole.begin)};
  pk_reader_start(&pass.reader, pass.input, whole.begin, whole.end, WINDOW);
  PK_TRY(read_records(&pass));
  end_chunk(&pass);
  if (unpacked) {
    *unpacked = pass.unpacked;
    pass.unpacked = NULL;
  }
  return NULL;
}

struct pk_error *pk_perf_index_stream(struct pk_perf_recording *recording,
                                      struct pk_perf_chunk whole) {
  struct pk_spool *unpacked = NULL;
  PK_TRY(index_part(recording, whole, &unpacked));
  if (!unpacked)
    return NULL;
  const struct pk_input *outer = recording->streams.data[whole.stream];
  PK_AUTO(pk_buffer) name = {0};
  pk_put_format(&name, "%s (unpacked)", outer->name);
  struct pk_input *inner = pk_input_from_spool(name.data, unpacked);
  inner->recover = outer->recover;
  PK_PUSH(recording->streams, inner);
  return index_part(recording,
                    (struct pk_perf_chunk){(uint32_t)recording->streams.size - 1, 0, inner->size},
                    NULL);
}

// Finds the buffers of an FDR log and puts them in order. A buffer starts with the records extents
// (from v2), new buffer, wall time, process (from v3) and new CPU.
#include "fdr.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/sort.h"

#include <inttypes.h>

enum { PREAMBLE_WINDOW = 512, WALK_WINDOW = 1 << 16 };

struct buffer {
  struct pk_xray_extent body;
  uint64_t start, seconds;
  uint32_t microseconds;
};

struct finder {
  struct pk_xray_log *log;
  struct pk_reader reader;
  PK_VECTOR(struct buffer) buffers;
  uint64_t junk_size, junk_offset;
};

static void finder_cleanup(struct finder *finder) {
  pk_reader_cleanup(&finder->reader);
  free(finder->buffers.data);
}

static struct pk_error *report_cut(struct finder *finder, uint64_t offset, const char *what) {
  struct pk_input *input = finder->log->input;
  pk_reader_skip(&finder->reader, pk_reader_remaining(&finder->reader));
  return pk_input_cut_short(
      input, input->size - offset,
      pk_input_at_offset(input, offset, pk_error_new("%s is cut short", what)));
}

// Reads up to `end`. Sets `*is_whole` unless the buffer stops before its body.
static struct pk_error *read_preamble(struct finder *finder, uint64_t end, struct buffer *buffer,
                                      bool *is_whole) {
  static const struct {
    enum pk_fdr_kind kind;
    const char *name;
  } steps[] = {{PK_FDR_NEW_BUFFER, "new buffer"},
               {PK_FDR_WALL_TIME, "wall time"},
               {PK_FDR_PROCESS, "process"},
               {PK_FDR_NEW_CPU, "new CPU"}};
  struct pk_reader *reader = &finder->reader;
  struct pk_xray_context *context = &buffer->body.context;
  buffer->start = pk_reader_offset(reader);
  *is_whole = false;
  for (size_t step = 0; step < PK_COUNT(steps); step++) {
    if (end - pk_reader_offset(reader) < PK_FDR_METADATA_SIZE)
      return NULL;
    PK_TRY(pk_reader_need(reader, PK_FDR_METADATA_SIZE));
    const char *at = reader->at;
    unsigned kind = pk_fdr_kind(at);
    if (kind != steps[step].kind && steps[step].kind == PK_FDR_PROCESS)
      continue;
    if (kind != steps[step].kind)
      return PK_XRAY_BAD_RECORD(reader, "expected a %s record", steps[step].name);
    if (kind == PK_FDR_NEW_BUFFER) {
      context->thread = pk_le32(at + 1);
      context->process = finder->log->header.version == 2 ? context->thread : 0;
    } else if (kind == PK_FDR_WALL_TIME) {
      buffer->seconds = pk_le64(at + 1);
      buffer->microseconds = pk_le32(at + 9);
    } else if (kind == PK_FDR_PROCESS) {
      context->process = pk_le32(at + 1);
    } else {
      context->cpu = pk_le16(at + 1);
      context->tsc = pk_le64(at + 3);
    }
    reader->at += PK_FDR_METADATA_SIZE;
  }
  context->function = PK_XRAY_UNKNOWN_FUNCTION;
  buffer->body.begin = pk_reader_offset(reader);
  *is_whole = true;
  return NULL;
}

static struct pk_error *skip_to_extents(struct finder *finder) {
  struct pk_reader *reader = &finder->reader;
  PK_TRY(pk_reader_need(reader, PK_FDR_METADATA_SIZE));
  PK_TRY(pk_xray_refuse_joined_log(reader));
  for (; pk_reader_remaining(reader); reader->at++) {
    PK_TRY(pk_reader_need(reader, 1));
    if (pk_fdr_kind(reader->at) == PK_FDR_EXTENTS)
      break;
    if (*reader->at && !finder->junk_size++)
      finder->junk_offset = pk_reader_offset(reader);
  }
  return NULL;
}

// From v3 the extents record says where a buffer ends.
static struct pk_error *find_sized_buffer(struct finder *finder) {
  struct pk_reader *reader = &finder->reader;
  uint64_t start = pk_reader_offset(reader);
  PK_TRY(pk_reader_need(reader, PK_FDR_METADATA_SIZE));
  if (pk_fdr_kind(reader->at) != PK_FDR_EXTENTS)
    return PK_XRAY_BAD_RECORD(reader, "expected a buffer extents record");
  if (pk_reader_available(reader) < PK_FDR_METADATA_SIZE)
    return report_cut(finder, start, "record");
  uint64_t size = pk_le64(reader->at + 1);
  reader->at += PK_FDR_METADATA_SIZE;
  bool is_cut = size > pk_reader_remaining(reader), is_whole;
  struct buffer buffer = {.body.end = is_cut ? reader->limit : pk_reader_offset(reader) + size};
  PK_TRY(read_preamble(finder, buffer.body.end, &buffer, &is_whole));
  if (is_cut && !is_whole)
    return report_cut(finder, start, "buffer");
  if (is_whole)
    PK_PUSH(finder->buffers, buffer);
  finder->log->has_cut_extent = is_cut;
  pk_reader_skip(reader, buffer.body.end - pk_reader_offset(reader));
  return skip_to_extents(finder);
}

static bool ends_body(unsigned kind) {
  return kind == PK_FDR_NEW_BUFFER || kind == PK_FDR_END_OF_BUFFER || kind == PK_FDR_EXTENTS;
}

// Before v3 nothing marks where the records end, and a further log's header would pass for records.
// Only a copy of this log's own header is therefore taken for one.
static struct pk_error *refuse_repeated_header(const struct pk_reader *reader) {
  bool is_copy = pk_reader_available(reader) >= PK_FDR_METADATA_SIZE &&
                 memcmp(reader->at, reader->input->head.data, PK_FDR_METADATA_SIZE) == 0;
  return is_copy ? pk_xray_refuse_joined_log(reader) : NULL;
}

static struct pk_error *walk_body(struct finder *finder) {
  struct pk_reader *reader = &finder->reader;
  while (pk_reader_remaining(reader)) {
    PK_TRY(pk_reader_need(reader, PK_FDR_METADATA_SIZE));
    PK_TRY(refuse_repeated_header(reader));
    if (ends_body(pk_fdr_kind(reader->at)))
      break;
    uint64_t size = pk_fdr_record_size(reader->at);
    finder->log->has_cut_extent = size > pk_reader_remaining(reader);
    pk_reader_skip(reader, PK_MIN(size, pk_reader_remaining(reader)));
  }
  return NULL;
}

struct pk_error *pk_fdr_skip_padding(struct pk_reader *reader, uint64_t buffer_start) {
  PK_TRY(pk_reader_need(reader, 2 * (size_t)PK_FDR_METADATA_SIZE));
  uint64_t size = pk_le64(reader->input->head.data + 16);
  uint64_t used = pk_reader_offset(reader) - buffer_start;
  bool next_follows = pk_fdr_kind(reader->at) == PK_FDR_NEW_BUFFER &&
                      pk_fdr_kind(reader->at + PK_FDR_METADATA_SIZE) == PK_FDR_WALL_TIME;
  if (!next_follows && size > used)
    pk_reader_skip(reader, PK_MIN(size - used, pk_reader_remaining(reader)));
  return NULL;
}

static struct pk_error *skip_end_of_buffer(struct finder *finder, uint64_t start) {
  struct pk_reader *reader = &finder->reader;
  PK_TRY(pk_reader_need(reader, PK_FDR_METADATA_SIZE));
  if (pk_fdr_kind(reader->at) != PK_FDR_END_OF_BUFFER)
    return NULL;
  if (finder->log->header.version > 1)
    return PK_XRAY_BAD_RECORD(reader, "only version 1 has end-of-buffer records");
  if (pk_reader_available(reader) < PK_FDR_METADATA_SIZE)
    return report_cut(finder, pk_reader_offset(reader), "record");
  reader->at += PK_FDR_METADATA_SIZE;
  return pk_fdr_skip_padding(reader, start);
}

// Before v3 a buffer's end is found by stepping over its records.
static struct pk_error *find_unsized_buffer(struct finder *finder) {
  struct pk_reader *reader = &finder->reader;
  uint64_t start = pk_reader_offset(reader), declared_end = 0;
  PK_TRY(pk_reader_need(reader, PK_FDR_METADATA_SIZE));
  PK_TRY(refuse_repeated_header(reader));
  if (pk_fdr_kind(reader->at) == PK_FDR_EXTENTS &&
      pk_reader_available(reader) >= PK_FDR_METADATA_SIZE) {
    uint64_t size = pk_le64(reader->at + 1);
    reader->at += PK_FDR_METADATA_SIZE;
    if (!size)
      return NULL;
    declared_end = pk_reader_offset(reader) + size;
  }
  struct buffer buffer = {0};
  bool is_whole;
  PK_TRY(read_preamble(finder, reader->limit, &buffer, &is_whole));
  if (!is_whole)
    return report_cut(finder, start, "buffer");
  PK_TRY(walk_body(finder));
  buffer.body.end = pk_reader_offset(reader);
  PK_PUSH(finder->buffers, buffer);
  finder->log->has_cut_extent |= declared_end > reader->limit && !pk_reader_remaining(reader);
  return skip_end_of_buffer(finder, start);
}

static int compare_buffers(uint32_t a_index, uint32_t b_index, const void *buffers) {
  const struct buffer *a = (const struct buffer *)buffers + a_index;
  const struct buffer *b = (const struct buffer *)buffers + b_index;
  const uint64_t keys[][2] = {
      {a->body.context.process, b->body.context.process},
      {a->body.context.thread, b->body.context.thread},
      {a->seconds, b->seconds},
      {a->microseconds, b->microseconds},
      {a->body.context.tsc, b->body.context.tsc},
  };
  for (size_t i = 0; i < PK_COUNT(keys); i++)
    if (keys[i][0] != keys[i][1])
      return PK_COMPARE(keys[i][0], keys[i][1]);
  return 0;
}

struct pk_error *pk_xray_open_fdr(struct pk_xray_log *log) {
  struct pk_input *input = log->input;
  bool is_sized = log->header.version >= 3;
  PK_AUTO(finder) finder = {.log = log};
  pk_reader_start(&finder.reader, input, PK_XRAY_HEADER_SIZE, input->size,
                  is_sized ? PREAMBLE_WINDOW : WALK_WINDOW);
  while (pk_reader_remaining(&finder.reader))
    PK_TRY(is_sized ? find_sized_buffer(&finder) : find_unsized_buffer(&finder));
  if (finder.junk_size)
    pk_warn("%s: offset %" PRIu64 ": skipped %" PRIu64 " bytes that lie outside any buffer",
            input->name, finder.junk_offset, finder.junk_size);

  PK_AUTO_FREE uint32_t *order =
      pk_sorted_ids(finder.buffers.size, compare_buffers, finder.buffers.data);
  for (size_t i = 0; i < finder.buffers.size; i++) {
    PK_PUSH(log->extents, finder.buffers.data[order[i]].body);
    PK_PUSH(log->buffer_starts, finder.buffers.data[order[i]].start);
  }
  log->decode = pk_xray_decode_fdr;
  return NULL;
}

#include "profkit/support/io/reader.h"

void pk_reader_start(struct pk_reader *reader, const struct pk_input *input, uint64_t begin,
                     uint64_t limit, size_t window) {
  static const char nothing[PK_READER_SLACK];
  reader->at = reader->end = nothing;
  reader->input = input;
  reader->end_offset = begin;
  reader->limit = limit;
  reader->window = window;
}

void pk_reader_cleanup(struct pk_reader *reader) { pk_buffer_cleanup(&reader->memory); }

void pk_reader_skip(struct pk_reader *reader, uint64_t count) {
  size_t at_hand = PK_MIN(count, pk_reader_available(reader));
  reader->at += at_hand;
  reader->end_offset += count - at_hand;
}

struct pk_error *pk_reader_refill(struct pk_reader *reader, size_t wanted) {
  size_t kept = pk_reader_available(reader);
  size_t added = PK_MIN(PK_MAX(wanted - kept, reader->window), reader->limit - reader->end_offset);
  if (!added)
    return NULL;
  if (kept)
    memmove(reader->memory.data, reader->at, kept);
  char *memory = pk_buffer_reserve(&reader->memory, kept + added + PK_READER_SLACK);
  reader->at = memory;
  reader->end = memory + kept;
  PK_TRY(pk_input_read(reader->input, reader->end_offset, memory + kept, added));
  memset(memory + kept + added, 0, PK_READER_SLACK);
  reader->end += added;
  reader->end_offset += added;
  return NULL;
}

static struct pk_error *extend_line(struct pk_reader *reader) {
  size_t size = pk_reader_available(reader);
  if (size >= PK_LINE_LIMIT)
    return pk_input_on_line(reader->input, pk_reader_offset(reader),
                            pk_error_new("line is longer than %d MB", PK_LINE_LIMIT >> 20));
  return pk_reader_refill(reader, PK_MIN(2 * size + 1, PK_LINE_LIMIT));
}

struct pk_error *pk_reader_peek_lines(struct pk_reader *reader, struct pk_str *lines) {
  const char *newline;
  while (!(newline = memrchr(reader->at, reader->input->newline, pk_reader_available(reader))) &&
         reader->end_offset < reader->limit)
    PK_TRY(extend_line(reader));
  *lines = pk_str_between(reader->at, newline ? newline + 1 : reader->end);
  return NULL;
}

struct pk_error *pk_reader_line(struct pk_reader *reader, struct pk_str *line) {
  struct pk_str lines = {0};
  PK_TRY(pk_reader_peek_lines(reader, &lines));
  *line = pk_str_take_until(&lines, reader->input->newline);
  reader->at = lines.data;
  return NULL;
}

struct pk_error *pk_read_lines(const char *path,
                               struct pk_error *(*visit)(void *context, struct pk_str line),
                               void *context) {
  PK_AUTO(pk_input) *input = NULL;
  PK_AUTO(pk_reader) reader = {0};
  PK_TRY(pk_input_open(path, false, &input));
  PK_TRY(pk_input_decode_text(input));
  pk_reader_start(&reader, input, 0, input->size, 1 << 16);
  while (pk_reader_remaining(&reader)) {
    uint64_t offset = pk_reader_offset(&reader);
    struct pk_str line = {0};
    PK_TRY(pk_reader_line(&reader, &line));
    line = pk_str_trim(line);
    if (pk_str_contains(line, PK_STR("\0")))
      return pk_input_unrecognized(input, "not a text file");
    if (line.size)
      PK_TRY(pk_input_on_line(input, offset, visit(context, line)));
  }
  return NULL;
}

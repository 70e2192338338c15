// A window that slides over a range of an input.
#ifndef PROFKIT_SUPPORT_IO_READER_H
#define PROFKIT_SUPPORT_IO_READER_H

#include "profkit/support/io/input.h"

enum {
  PK_READER_SLACK = 64,     // zero bytes after `end`, for loads of whole vectors
  PK_LINE_LIMIT = 16 << 20, // longer lines of text are refused
};

// All zeros is a reader with no range yet.
struct pk_reader {
  const char *at, *end; // the bytes at hand; advance `at` to consume them
  const struct pk_input *input;
  uint64_t end_offset, limit;
  size_t window;
  struct pk_buffer memory;
};

// Turns to [begin, limit), to be read about `window` bytes at a time. Keeps its memory.
void pk_reader_start(struct pk_reader *reader, const struct pk_input *input, uint64_t begin,
                     uint64_t limit, size_t window);
void pk_reader_cleanup(struct pk_reader *reader);

static inline size_t pk_reader_available(const struct pk_reader *reader) {
  return (size_t)(reader->end - reader->at);
}

static inline uint64_t pk_reader_offset(const struct pk_reader *reader) {
  return reader->end_offset - pk_reader_available(reader);
}

static inline uint64_t pk_reader_remaining(const struct pk_reader *reader) {
  return reader->limit - pk_reader_offset(reader);
}

// Skips `count` bytes, which must remain.
void pk_reader_skip(struct pk_reader *reader, uint64_t count);

struct pk_error *pk_reader_refill(struct pk_reader *reader, size_t wanted);

// Brings `wanted` bytes to hand, or all that remain. Earlier pointers into the window die.
static inline struct pk_error *pk_reader_need(struct pk_reader *reader, size_t wanted) {
  return PK_UNLIKELY(pk_reader_available(reader) < wanted) ? pk_reader_refill(reader, wanted)
                                                           : NULL;
}

// Brings at least one whole line to hand, without consuming it. `lines` runs from `at` through the
// last line end in the window, or to the end of the range. It is empty when nothing remains.
struct pk_error *pk_reader_peek_lines(struct pk_reader *reader, struct pk_str *lines);

// Consumes one line and gives it without its line end. Something must remain.
struct pk_error *pk_reader_line(struct pk_reader *reader, struct pk_str *line);

// Passes each line of a text file to `visit`, trimmed, except empty ones. An error gains its line.
struct pk_error *pk_read_lines(const char *path,
                               struct pk_error *(*visit)(void *context, struct pk_str line),
                               void *context);

#endif

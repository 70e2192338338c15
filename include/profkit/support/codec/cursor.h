// Reads binary data in memory. Past the end it yields zeros and remembers the overrun, so a caller
// checks once per record.
#ifndef PROFKIT_SUPPORT_CODEC_CURSOR_H
#define PROFKIT_SUPPORT_CODEC_CURSOR_H

#include "profkit/support/codec/uleb.h"

enum pk_cursor_fault { PK_CURSOR_SOUND, PK_CURSOR_OVERRUN, PK_CURSOR_NUMBER_TOO_LARGE };

struct pk_cursor {
  const char *at, *end;
  enum pk_cursor_fault fault; // the first; `end` is then moved to where it happened
};

static inline struct pk_cursor pk_cursor_start(struct pk_str bytes) {
  return (struct pk_cursor){bytes.data, pk_str_end(bytes)};
}

static inline size_t pk_cursor_left(const struct pk_cursor *cursor) {
  return (size_t)(cursor->end - cursor->at);
}

static inline void pk_cursor_fail(struct pk_cursor *cursor, enum pk_cursor_fault fault) {
  cursor->fault = cursor->fault ? cursor->fault : fault;
  cursor->end = cursor->at;
}

// Empty on an overrun.
static inline struct pk_str pk_cursor_take(struct pk_cursor *cursor, uint64_t size) {
  if (size > pk_cursor_left(cursor)) {
    pk_cursor_fail(cursor, PK_CURSOR_OVERRUN);
    return PK_STR("");
  }
  cursor->at += size;
  return (struct pk_str){cursor->at - size, size};
}

static inline uint32_t pk_cursor_le32(struct pk_cursor *cursor) {
  struct pk_str bytes = pk_cursor_take(cursor, 4);
  return bytes.size ? pk_le32(bytes.data) : 0;
}

static inline uint64_t pk_cursor_le64(struct pk_cursor *cursor) {
  struct pk_str bytes = pk_cursor_take(cursor, 8);
  return bytes.size ? pk_le64(bytes.data) : 0;
}

// The text up to a NUL, which is consumed too.
static inline struct pk_str pk_cursor_string(struct pk_cursor *cursor) {
  struct pk_str text = pk_cursor_take(cursor, strnlen(cursor->at, pk_cursor_left(cursor)) + 1);
  return (struct pk_str){text.data, text.size - (text.size > 0)};
}

static inline uint64_t pk_cursor_uleb(struct pk_cursor *cursor) {
  const char *at = cursor->at;
  uint64_t value = 0;
  for (unsigned shift = 0; at < cursor->end; shift += 7) {
    uint64_t byte = (uint8_t)*at++;
    if (PK_UNLIKELY(shift == 63 && byte > 1)) {
      pk_cursor_fail(cursor, PK_CURSOR_NUMBER_TOO_LARGE);
      return 0;
    }
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) {
      cursor->at = at;
      return value;
    }
  }
  pk_cursor_fail(cursor, PK_CURSOR_OVERRUN);
  return 0;
}

// A signed LEB128 number of up to nine bytes.
static inline int64_t pk_cursor_sleb(struct pk_cursor *cursor) {
  const char *start = cursor->at;
  uint64_t value = pk_cursor_uleb(cursor);
  size_t bits = 7 * (size_t)(cursor->at - start);
  bool is_negative = bits && bits < 64 && value >> (bits - 1);
  return (int64_t)(is_negative ? value | UINT64_MAX << bits : value);
}

// A number that must be below `limit`, such as an index.
static inline uint32_t pk_cursor_uleb_below(struct pk_cursor *cursor, uint64_t limit) {
  uint64_t value = pk_cursor_uleb(cursor);
  if (!PK_UNLIKELY(value >= limit))
    return (uint32_t)value;
  pk_cursor_fail(cursor, PK_CURSOR_NUMBER_TOO_LARGE);
  return 0;
}

#endif

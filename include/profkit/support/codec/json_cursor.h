// Pulls values out of JSON text in memory, for files too large for json.h: it builds nothing, and
// passes over what is not wanted by counting brackets. After a fault it stands at the end and
// yields nothing, so a caller checks once per record.
//
// Profilers write their JSON by hand, so any word passes for a number, such as `inf`, and a string
// may hold any byte but NUL.
#ifndef PROFKIT_SUPPORT_CODEC_JSON_CURSOR_H
#define PROFKIT_SUPPORT_CODEC_JSON_CURSOR_H

#include "profkit/support/base/buffer.h"

// At least 16 zero bytes must follow `end`.
struct pk_json_cursor {
  const char *at, *end;
  const char *fault; // null, or where the text is wrong; `end` if it stops too soon
  const char *expected;
};

static inline void pk_json_fail(struct pk_json_cursor *cursor, const char *expected) {
  if (!cursor->fault) {
    cursor->fault = cursor->at;
    cursor->expected = expected;
  }
  cursor->at = cursor->end;
}

typedef unsigned char pk_json_bytes __attribute__((vector_size(16)));

static inline pk_json_bytes pk_json_load(const char *at) {
  pk_json_bytes bytes;
  memcpy(&bytes, at, sizeof bytes);
  return bytes;
}

// The place of the first byte for which a comparison held, or 16.
static inline unsigned pk_json_first(pk_json_bytes matches) {
#ifdef __SSE2__
  typedef char chars __attribute__((vector_size(16)));
  return (unsigned)__builtin_ctz((unsigned)__builtin_ia32_pmovmskb128((chars)matches) | 1 << 16);
#else
  uint64_t low = pk_le64((const char *)&matches), high = pk_le64((const char *)&matches + 8);
  if (low)
    return (unsigned)__builtin_ctzll(low) / 8;
  return high ? 8 + (unsigned)__builtin_ctzll(high) / 8 : 16;
#endif
}

// Passes white space, and gives the next byte, which is 0 at the end.
static inline char pk_json_peek(struct pk_json_cursor *cursor) {
  const char *at = cursor->at;
  at += *at == ' ';
  while ((unsigned char)(*at - 1) < ' ')
    at += pk_json_first((pk_json_bytes)(pk_json_load(at) - 1 >= ' '));
  cursor->at = at;
  return *at;
}

// The cursor is at a quote. Gives what lies between it and the next, with any escapes.
static inline struct pk_str pk_json_quoted(struct pk_json_cursor *cursor) {
  const char *begin = cursor->at + 1, *at = begin;
  for (;;) {
    pk_json_bytes bytes = pk_json_load(at);
    unsigned first =
        pk_json_first((pk_json_bytes)((bytes == '"') | (bytes == '\\') | (bytes == 0)));
    at += first;
    if (first == sizeof bytes)
      continue;
    if (*at == '"') {
      cursor->at = at + 1;
      return pk_str_between(begin, at);
    }
    at += *at == '\\';
    if (!*at) {
      cursor->at = at;
      pk_json_fail(cursor, "the end of a string");
      return PK_STR("");
    }
    at++;
  }
}

// The cursor is within an array or object, between its values. Goes past the closing bracket.
void pk_json_leave(struct pk_json_cursor *cursor);

// Passes any value. Gives a string as pk_json_quoted does, and any other value as it is written.
static inline struct pk_str pk_json_value(struct pk_json_cursor *cursor) {
  char next = pk_json_peek(cursor);
  if (next == '"')
    return pk_json_quoted(cursor);
  const char *begin = cursor->at;
  if (next == '[' || next == '{') {
    cursor->at++;
    pk_json_leave(cursor);
    return pk_str_between(begin, cursor->at);
  }
  for (unsigned first = 16; first == 16; cursor->at += first) {
    pk_json_bytes bytes = pk_json_load(cursor->at);
    first = pk_json_first((pk_json_bytes)((bytes <= '"') | (bytes == ',') | ((bytes | 32) == '}')));
  }
  if (PK_UNLIKELY(cursor->at == begin))
    pk_json_fail(cursor, "a value");
  return pk_str_between(begin, cursor->at);
}

// In ASCII, a closing bracket comes two after its opening one.
static inline char pk_json_closing(char opening) { return (char)(opening + 2); }

// Enters an array or object, and tells whether it has a first value. Any other value is passed.
static inline bool pk_json_open(struct pk_json_cursor *cursor, char opening) {
  if (PK_UNLIKELY(pk_json_peek(cursor) != opening)) {
    pk_json_value(cursor);
    return false;
  }
  cursor->at++;
  bool is_empty = pk_json_peek(cursor) == pk_json_closing(opening);
  cursor->at += is_empty;
  return !is_empty;
}

// After a value: passes a comma and returns true, or passes the closing bracket.
static inline bool pk_json_has_more(struct pk_json_cursor *cursor, char opening) {
  char next = *cursor->at;
  if (next != ',')
    next = pk_json_peek(cursor);
  if (next == ',' || next == pk_json_closing(opening))
    cursor->at++;
  else
    pk_json_fail(cursor, opening == '{' ? "',' or '}'" : "',' or ']'");
  return next == ',';
}

static inline bool pk_json_key(struct pk_json_cursor *cursor, struct pk_str *key) {
  if (PK_UNLIKELY(pk_json_peek(cursor) != '"')) {
    pk_json_fail(cursor, "a key");
    return false;
  }
  *key = pk_json_quoted(cursor);
  if (PK_UNLIKELY(*cursor->at != ':') && pk_json_peek(cursor) != ':') {
    pk_json_fail(cursor, "':'");
    return false;
  }
  cursor->at++;
  return true;
}

// The body of each loop must pass one value.
#define PK_JSON_FOR_EACH_ITEM(cursor)                                                              \
  for (bool has_item_ = pk_json_open(cursor, '['); has_item_;                                      \
       has_item_ = pk_json_has_more(cursor, '['))

#define PK_JSON_FOR_EACH_MEMBER(key, cursor)                                                       \
  for (struct pk_str key = {.size = pk_json_open(cursor, '{')};                                    \
       (key).size && pk_json_key(cursor, &(key)); (key).size = pk_json_has_more(cursor, '{'))

#define PK_JSON_IS(text, literal)                                                                  \
  ((text).size == sizeof(literal) - 1 && memcmp((text).data, literal, sizeof(literal) - 1) == 0)

// Replaces the escapes of a string. The result is `text` itself, or lies in `room`.
struct pk_str pk_json_unescape(struct pk_str text, struct pk_buffer *room);

#endif

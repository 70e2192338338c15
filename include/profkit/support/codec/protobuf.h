// The wire format of protocol buffers. A message is a row of fields, each a key and a value:
//
//   key    varint: the field's number * 8 + its wire type
//   value  by wire type: a varint; 8 or 4 bytes; or a varint length and that many bytes
#ifndef PROFKIT_SUPPORT_CODEC_PROTOBUF_H
#define PROFKIT_SUPPORT_CODEC_PROTOBUF_H

#include "profkit/support/base/escape.h"
#include "profkit/support/base/vectors.h"
#include "profkit/support/codec/cursor.h"

enum { PK_WIRE_VARINT, PK_WIRE_FIXED64, PK_WIRE_LENGTH, PK_WIRE_FIXED32 = 5 };

// Reading

struct pk_proto_field {
  uint64_t number;
  unsigned wire_type;
  uint64_t value; // a varint's, or else the number of bytes
  // What follows the key and any length. So a repeated number is a row of varints here, whether or
  // not it was packed.
  struct pk_str bytes;
};

enum { PK_PROTO_HEAD_ROOM = 2 * PK_ULEB_ROOM };

// Reads a field up to its bytes, unless it is a varint, and gives how many of them follow. A key
// that no writer makes is the fault PK_CURSOR_NUMBER_TOO_LARGE.
static inline uint64_t pk_proto_read_head(struct pk_cursor *in, struct pk_proto_field *field) {
  uint64_t key = pk_cursor_uleb(in);
  const char *start = in->at;
  *field = (struct pk_proto_field){.number = key >> 3, .wire_type = key & 7};
  bool is_fixed = field->wire_type == PK_WIRE_FIXED64 || field->wire_type == PK_WIRE_FIXED32;
  if (!field->number || (field->wire_type > PK_WIRE_LENGTH && !is_fixed))
    pk_cursor_fail(in, PK_CURSOR_NUMBER_TOO_LARGE);
  if (is_fixed)
    field->value = field->wire_type == PK_WIRE_FIXED64 ? 8 : 4;
  else
    field->value = pk_cursor_uleb(in);
  field->bytes = pk_str_between(start, in->at);
  return field->wire_type == PK_WIRE_VARINT ? 0 : field->value;
}

// False at the end of the message, and on a fault, which the cursor then has.
static inline bool pk_proto_next(struct pk_cursor *in, struct pk_proto_field *field) {
  if (!pk_cursor_left(in))
    return false;
  uint64_t size = pk_proto_read_head(in, field);
  if (field->wire_type != PK_WIRE_VARINT)
    field->bytes = pk_cursor_take(in, size);
  return !in->fault;
}

// Appends the values in one field of a repeated number. False if it holds anything else.
static inline bool pk_proto_read_numbers(const struct pk_proto_field *field,
                                         struct pk_u64_vector *numbers) {
  struct pk_cursor in = pk_cursor_start(field->bytes);
  while (pk_cursor_left(&in))
    PK_PUSH(*numbers, pk_cursor_uleb(&in));
  return !in.fault && (field->wire_type == PK_WIRE_VARINT || field->wire_type == PK_WIRE_LENGTH);
}

// Writing

static inline void pk_proto_number(struct pk_buffer *out, unsigned field, uint64_t value) {
  pk_put_uleb(out, field << 3);
  pk_put_uleb(out, value);
}

// Returns where the content starts, with which to end it.
static inline size_t pk_proto_begin(struct pk_buffer *out, unsigned field) {
  pk_put_uleb(out, field << 3 | PK_WIRE_LENGTH);
  pk_put_char(out, 0);
  return out->size;
}

static inline void pk_proto_end(struct pk_buffer *out, size_t start) {
  char length[PK_ULEB_ROOM];
  size_t size = out->size - start, extra = (size_t)(pk_format_uleb(length, size) - length) - 1;
  pk_put_repeated(out, 0, extra);
  memmove(out->data + start + extra, out->data + start, size);
  memcpy(out->data + start - 1, length, extra + 1);
}

static inline void pk_proto_text(struct pk_buffer *out, unsigned field, struct pk_str text) {
  size_t start = pk_proto_begin(out, field);
  pk_put_as_utf8(out, text);
  pk_proto_end(out, start);
}

#endif

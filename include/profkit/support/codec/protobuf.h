// The wire format of protocol buffers.
#ifndef PROFKIT_SUPPORT_CODEC_PROTOBUF_H
#define PROFKIT_SUPPORT_CODEC_PROTOBUF_H

#include "profkit/support/base/escape.h"

enum { PK_VARINT_ROOM = 10, PK_WIRE_FIXED64 = 1, PK_WIRE_LENGTH = 2 };

static inline char *pk_format_varint(char *out, uint64_t value) {
  for (; value >= 0x80; value >>= 7)
    *out++ = (char)(value | 0x80);
  *out++ = (char)value;
  return out;
}

static inline void pk_put_varint(struct pk_buffer *out, uint64_t value) {
  pk_buffer_commit(out, pk_format_varint(pk_buffer_reserve(out, PK_VARINT_ROOM), value));
}

static inline void pk_proto_number(struct pk_buffer *out, unsigned field, uint64_t value) {
  pk_put_varint(out, field << 3);
  pk_put_varint(out, value);
}

// Returns where the content starts, with which to end it.
static inline size_t pk_proto_begin(struct pk_buffer *out, unsigned field) {
  pk_put_varint(out, field << 3 | PK_WIRE_LENGTH);
  pk_put_char(out, 0);
  return out->size;
}

static inline void pk_proto_end(struct pk_buffer *out, size_t start) {
  char length[PK_VARINT_ROOM];
  size_t size = out->size - start, extra = (size_t)(pk_format_varint(length, size) - length) - 1;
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

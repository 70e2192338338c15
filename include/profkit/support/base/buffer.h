// A growable run of bytes in which output is put together. All zeros is empty.
#ifndef PROFKIT_SUPPORT_BASE_BUFFER_H
#define PROFKIT_SUPPORT_BASE_BUFFER_H

#include "profkit/support/base/number.h"

#include <stdarg.h>

struct pk_buffer {
  char *data;
  size_t size, capacity;
};

static inline void pk_buffer_cleanup(struct pk_buffer *buffer) { free(buffer->data); }

static inline struct pk_str pk_buffer_str(const struct pk_buffer *buffer) {
  return (struct pk_str){buffer->data ? buffer->data : "", buffer->size};
}

// Hot loops write through a pointer: reserve, fill, then commit the new end.
static inline char *pk_buffer_reserve(struct pk_buffer *buffer, size_t room) {
  PK_RESERVE(*buffer, room);
  return buffer->data + buffer->size;
}

static inline void pk_buffer_commit(struct pk_buffer *buffer, const char *end) {
  buffer->size = (size_t)(end - buffer->data);
}

static inline char *pk_copy(char *out, struct pk_str text) {
  memcpy(out, text.data, text.size);
  return out + text.size;
}

// Faster for short text. It reads and writes up to PK_COPY_BLOCK bytes past the end, which text in
// an arena allows.
enum { PK_COPY_BLOCK = 64 };
static inline char *pk_copy_blocks(char *out, struct pk_str text) {
  size_t done = 0;
  do {
    memcpy(out + done, text.data + done, PK_COPY_BLOCK);
    done += PK_COPY_BLOCK;
  } while (done < text.size);
  return out + text.size;
}

static inline void pk_put_str(struct pk_buffer *out, struct pk_str text) {
  pk_buffer_commit(out, pk_copy(pk_buffer_reserve(out, text.size), text));
}

static inline void pk_put_bytes(struct pk_buffer *out, const void *data, size_t size) {
  pk_put_str(out, (struct pk_str){data, size});
}

static inline void pk_put(struct pk_buffer *out, const char *text) {
  pk_put_str(out, pk_str_of(text));
}

static inline void pk_put_char(struct pk_buffer *out, char c) { PK_PUSH(*out, c); }

static inline void pk_put_repeated(struct pk_buffer *out, char c, size_t count) {
  memset(pk_buffer_reserve(out, count), c, count);
  out->size += count;
}

static inline void pk_put_u64(struct pk_buffer *out, uint64_t value) {
  pk_buffer_commit(out, pk_format_u64(pk_buffer_reserve(out, PK_NUMBER_ROOM), value));
}

static inline void pk_put_u128(struct pk_buffer *out, pk_u128 value) {
  pk_buffer_commit(out, pk_format_u128(pk_buffer_reserve(out, PK_NUMBER_ROOM), value));
}

static inline void pk_put_i128(struct pk_buffer *out, __int128 value) {
  pk_put(out, value < 0 ? "-" : "");
  pk_put_u128(out, (pk_u128)(value < 0 ? -value : value));
}

static inline void pk_put_le64(struct pk_buffer *out, uint64_t value) {
  pk_store_le64(pk_buffer_reserve(out, 8), value);
  out->size += 8;
}

// As "%*lu" and "%*.*f"; a negative width aligns to the left.
void pk_put_u64_padded(struct pk_buffer *out, uint64_t value, int width);
void pk_put_fixed(struct pk_buffer *out, double value, int width, unsigned decimals);

// The shortest text that reads back as the same number, of those that printf gives.
void pk_put_shortest(struct pk_buffer *out, double value);

// These leave a NUL after the text.
void pk_put_format(struct pk_buffer *out, const char *format, ...) PK_PRINTF(2);
void pk_put_vformat(struct pk_buffer *out, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

#endif

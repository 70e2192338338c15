// Writes unsigned LEB128 numbers, which protocol buffers call varints. A pk_cursor reads them.
#ifndef PROFKIT_SUPPORT_CODEC_ULEB_H
#define PROFKIT_SUPPORT_CODEC_ULEB_H

#include "profkit/support/base/buffer.h"

enum { PK_ULEB_ROOM = 10 };

static inline char *pk_format_uleb(char *out, uint64_t value) {
  for (; value >= 0x80; value >>= 7)
    *out++ = (char)(value | 0x80);
  *out++ = (char)value;
  return out;
}

static inline void pk_put_uleb(struct pk_buffer *out, uint64_t value) {
  pk_buffer_commit(out, pk_format_uleb(pk_buffer_reserve(out, PK_ULEB_ROOM), value));
}

#endif

// The kinds of compressed data, as streams that unpack a block at a time.
// Memory: the window that the data was packed with, at most 256 MB.
#ifndef PROFKIT_SUPPORT_IO_DECOMPRESS_H
#define PROFKIT_SUPPORT_IO_DECOMPRESS_H

#include "profkit/support/base/buffer.h"

enum pk_unpack_status {
  PK_UNPACK_MORE,
  PK_UNPACK_END, // of a member or frame; the next call starts another
  PK_UNPACK_DAMAGED,
  PK_UNPACK_WINDOW_TOO_LARGE,
};

struct pk_decompressor {
  const char *name;
  struct pk_str magic;
  const char *advice;     // how to unpack it with another program
  unsigned max_expansion; // which real files stay below
  void *(*start)(void);
  // Consumes from `packed`, and appends to `out` without growing it.
  enum pk_unpack_status (*unpack)(void *state, struct pk_str *packed, struct pk_buffer *out);
  void (*finish)(void *state);
};

// Null unless the data is of a kind that we unpack.
const struct pk_decompressor *pk_find_decompressor(struct pk_str head);

// For compressed data or an archive that we do not unpack: what it is, and the command that does.
struct pk_packing {
  const char *description, *advice;
  size_t magic_offset;
  struct pk_str magic;
};

const struct pk_packing *pk_find_other_packing(struct pk_str head);

#endif

// The limit on what the compressed sections of one file may unpack to, all together.
#ifndef PROFKIT_SUPPORT_IO_EXPANSION_H
#define PROFKIT_SUPPORT_IO_EXPANSION_H

#include <stdint.h>

#define PK_SECTIONS_EXPAND_TOO_FAR                                                                 \
  "compressed sections expand to more than 32 MB plus 200 times the file's size"

static inline uint64_t pk_unpacked_size_limit(uint64_t file_size) {
  return (32 << 20) + 200 * file_size;
}

#endif

// Integers at unaligned addresses, in a stated byte order.
#ifndef PROFKIT_SUPPORT_BASE_BYTES_H
#define PROFKIT_SUPPORT_BASE_BYTES_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define PK_DEFINE_BYTE_ACCESS(bits)                                                                \
  static inline uint##bits##_t pk_load##bits(const void *at, bool big_endian) {                    \
    uint##bits##_t value;                                                                          \
    memcpy(&value, at, sizeof value);                                                              \
    return big_endian ? be##bits##toh(value) : le##bits##toh(value);                               \
  }                                                                                                \
  static inline uint##bits##_t pk_le##bits(const void *at) { return pk_load##bits(at, false); }    \
  static inline void pk_store_le##bits(void *at, uint##bits##_t value) {                           \
    value = htole##bits(value);                                                                    \
    memcpy(at, &value, sizeof value);                                                              \
  }

PK_DEFINE_BYTE_ACCESS(16)
PK_DEFINE_BYTE_ACCESS(32)
PK_DEFINE_BYTE_ACCESS(64)

// How the machine that wrote a file stores an address.
struct pk_word_layout {
  unsigned size; // 4 or 8
  bool big_endian;
};

static inline uint64_t pk_load_word(const void *at, struct pk_word_layout word) {
  return word.size == 8 ? pk_load64(at, word.big_endian) : pk_load32(at, word.big_endian);
}

#endif

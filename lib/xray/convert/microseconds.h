// Ticks as decimal microseconds, correctly rounded from integers. A double would move a time since
// 1970 by up to a quarter of a microsecond.
#ifndef PROFKIT_LIB_XRAY_CONVERT_MICROSECONDS_H
#define PROFKIT_LIB_XRAY_CONVERT_MICROSECONDS_H

#include "profkit/support/base/number.h"

// A "unit" is the last decimal place.
struct pk_microseconds {
  uint64_t units, per_ticks; // a fraction in lowest terms
  unsigned decimals;
  // Neighbouring times share all digits but the last eight.
  pk_u128 prefix_units;
  char prefix[PK_NUMBER_ROOM];
  size_t prefix_size;
};

// `decimals` is 1 to 7, and `frequency` is not 0.
static inline struct pk_microseconds pk_microseconds_start(uint64_t frequency, unsigned decimals) {
  uint64_t units = 1000000;
  for (unsigned i = 0; i < decimals; i++)
    units *= 10;
  uint64_t divisor = units;
  for (uint64_t other = frequency, rest; other; divisor = other, other = rest)
    rest = divisor % other;
  return (struct pk_microseconds){units / divisor, frequency / divisor, decimals};
}

// May touch 2 * PK_NUMBER_ROOM bytes.
static inline char *pk_format_microseconds(char *out, struct pk_microseconds *clock,
                                           uint64_t ticks) {
  const uint32_t e8 = 100000000;
  pk_u128 units = (pk_u128)ticks * clock->units;
  if (clock->per_ticks != 1)
    units = pk_divide_rounded(units, clock->per_ticks);
  if (PK_UNLIKELY(units - clock->prefix_units >= e8)) {
    pk_u128 high = units / e8;
    clock->prefix_units = high * e8;
    clock->prefix_size = high ? (size_t)(pk_format_u128(clock->prefix, high) - clock->prefix) : 0;
  }
  memcpy(out, clock->prefix, 32);
  out += clock->prefix_size;

  uint64_t digits = pk_eight_digits((uint32_t)(units - clock->prefix_units));
  unsigned whole = 8 - clock->decimals;
  unsigned zeros = clock->prefix_size
                       ? 0
                       : (unsigned)__builtin_ctzll(digits | UINT64_C(1) << 8 * (whole - 1)) / 8;
  pk_store_le64(out, (digits | PK_ASCII_ZEROS) >> 8 * zeros);
  out += whole - zeros;
  *out++ = '.';
  pk_store_le64(out, (digits | PK_ASCII_ZEROS) >> 8 * whole);
  return out + clock->decimals;
}

#endif

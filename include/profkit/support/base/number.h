// Decimal numbers without printf or strtoull, and sums that do not wrap.
#ifndef PROFKIT_SUPPORT_BASE_NUMBER_H
#define PROFKIT_SUPPORT_BASE_NUMBER_H

#include "profkit/support/base/bytes.h"
#include "profkit/support/base/str.h"

typedef unsigned __int128 pk_u128;

// The pk_format_* functions return the end of their text, and may touch this many bytes.
enum { PK_NUMBER_ROOM = 48, PK_FIXED_ROOM = 336 };

#define PK_ASCII_ZEROS UINT64_C(0x3030303030303030)

// The digits of a value, one per byte, the most significant in the lowest byte.
extern const uint32_t pk_four_digits[10000];

// The same for a value below 10^8.
static inline uint64_t pk_eight_digits(uint32_t value) {
  return pk_four_digits[value / 10000] | (uint64_t)pk_four_digits[value % 10000] << 32;
}

// Exactly `count` digits, 1 to 8, with leading zeros.
static inline char *pk_format_digits(char *out, uint32_t value, unsigned count) {
  pk_store_le64(out, (pk_eight_digits(value) | PK_ASCII_ZEROS) >> (64 - 8 * count));
  return out + count;
}

static inline char *pk_format_below_1e8(char *out, uint32_t value) {
  uint64_t digits = pk_eight_digits(value);
  unsigned zeros = (unsigned)__builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
  pk_store_le64(out, (digits | PK_ASCII_ZEROS) >> 8 * zeros);
  return out + 8 - zeros;
}

static inline char *pk_format_u64(char *out, uint64_t value) {
  const uint64_t e8 = 100000000;
  if (value < e8)
    return pk_format_below_1e8(out, (uint32_t)value);
  uint64_t high = value / e8;
  if (high < e8) {
    out = pk_format_below_1e8(out, (uint32_t)high);
  } else {
    out = pk_format_below_1e8(out, (uint32_t)(high / e8));
    out = pk_format_digits(out, (uint32_t)(high % e8), 8);
  }
  return pk_format_digits(out, (uint32_t)(value % e8), 8);
}

char *pk_format_u128(char *out, pk_u128 value);

// value * factor as printf would round it, for a value from 0 to 10^10 and a factor up to 10^8.
static inline uint64_t pk_scale_and_round(double value, uint32_t factor) {
  // value = mantissa / 2^shift exactly, so this can be done in integers.
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  unsigned shift = 1075 - (unsigned)(bits >> 52);
  pk_u128 scaled = (pk_u128)((bits & ((UINT64_C(1) << 52) - 1)) | UINT64_C(1) << 52) * factor;
  if (factor < 1024) {
    // Whatever is smaller rounds to 0.
    uint64_t narrow = shift < 64 ? (uint64_t)scaled : 0, units = narrow >> (shift & 63);
    return units + (narrow << (-shift & 63) > (UINT64_C(1) << 63) - (units & 1));
  }
  if (shift >= 128)
    return 0;
  uint64_t units = (uint64_t)(scaled >> shift);
  return units + (scaled << (128 - shift) > ((pk_u128)1 << 127) - (units & 1));
}

// The text of "%.*f", for 1 to 8 decimals.
char *pk_format_fixed(char *out, double value, unsigned decimals);

// The nearest integer; a tie goes to the even one, as in printf.
static inline pk_u128 pk_divide_rounded(pk_u128 dividend, uint64_t divisor) {
  pk_u128 quotient = dividend / divisor;
  uint64_t rest = (uint64_t)(dividend - quotient * divisor);
  return quotient + (rest > divisor - rest || (rest == divisor - rest && (quotient & 1)));
}

// Reads the digits at `at`, which some other byte must follow. Returns their end, or null if there
// are none or they exceed 64 bits.
static inline const char *pk_scan_u64(const char *at, uint64_t *value) {
  if (!pk_is_digit(*at))
    return NULL;
  uint64_t sum = (uint64_t)(*at++ - '0');
  for (; pk_is_digit(*at); at++)
    if (__builtin_mul_overflow(sum, 10, &sum) || __builtin_add_overflow(sum, *at - '0', &sum))
      return NULL;
  *value = sum;
  return at;
}

// Whether all of `text` is one decimal number that fits.
bool pk_parse_u64(struct pk_str text, uint64_t *value);
// Likewise in hexadecimal, with or without `0x`.
bool pk_parse_hex(struct pk_str text, uint64_t *value);

// The value of eight ASCII digits loaded little-endian.
static inline uint32_t pk_value_of_eight_digits(uint64_t ascii) {
  ascii = (ascii & UINT64_C(0x0f0f0f0f0f0f0f0f)) * 2561 >> 8;
  ascii = (ascii & UINT64_C(0x00ff00ff00ff00ff)) * 6553601 >> 16;
  return (uint32_t)((ascii & UINT64_C(0x0000ffff0000ffff)) * UINT64_C(42949672960001) >> 32);
}

static inline bool pk_are_eight_digits(uint64_t ascii) {
  return !(((ascii + UINT64_C(0x4646464646464646)) | (ascii - PK_ASCII_ZEROS)) &
           UINT64_C(0x8080808080808080));
}

// Stops at UINT64_MAX, and then sets `*overflow`.
static inline uint64_t pk_add_saturating(uint64_t a, uint64_t b, bool *overflow) {
  uint64_t sum;
  if (!PK_UNLIKELY(__builtin_add_overflow(a, b, &sum)))
    return sum;
  *overflow = true;
  return UINT64_MAX;
}

// For sums that no real input brings near the limit.
static inline uint64_t pk_add_capped(uint64_t a, uint64_t b) {
  bool overflow;
  return pk_add_saturating(a, b, &overflow);
}

static inline uint64_t pk_multiply_saturating(uint64_t a, uint64_t b, bool *overflow) {
  uint64_t product;
  if (!PK_UNLIKELY(__builtin_mul_overflow(a, b, &product)))
    return product;
  *overflow = true;
  return UINT64_MAX;
}

#endif

#include "profkit/support/number.h"

#include <math.h>
#include <stdio.h>

char *pk_format_u128(char *out, pk_u128 value) {
  if (value <= UINT64_MAX)
    return pk_format_u64(out, (uint64_t)value);
  out = pk_format_u128(out, value / 100000000);
  return pk_format_digits(out, (uint32_t)(value % 100000000), 8);
}

static inline char *format_fixed(char *out, double value, unsigned decimals, uint32_t power) {
  // value = mantissa / 2^shift exactly, so scaling and rounding can be done in integers.
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  unsigned shift = 1075 - (unsigned)(bits >> 52);
  uint64_t mantissa = (bits & ((UINT64_C(1) << 52) - 1)) | UINT64_C(1) << 52;
  uint64_t units = 0;
  if (shift < 64 && power < 2048) {
    uint64_t scaled = mantissa * power;
    units = scaled >> shift;
    units += scaled << (64 - shift) > (UINT64_C(1) << 63) - (units & 1);
  } else if (shift < 128) {
    pk_u128 scaled = (pk_u128)mantissa * power;
    units = (uint64_t)(scaled >> shift);
    units += scaled << (128 - shift) > ((pk_u128)1 << 127) - (units & 1);
  }
  out = pk_format_u64(out, units / power);
  *out++ = '.';
  return pk_format_digits(out, (uint32_t)(units % power), decimals);
}

char *pk_format_fixed(char *out, double value, unsigned decimals) {
  static const uint32_t powers[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
  if (signbit(value) || !(value < 1e10))
    return out + snprintf(out, PK_FIXED_ROOM, "%.*f", (int)decimals, value);
  // The common case gets a copy that divides by a constant.
  return decimals == 2 ? format_fixed(out, value, 2, 100)
                       : format_fixed(out, value, decimals, powers[decimals]);
}

bool pk_parse_u64(struct pk_str text, uint64_t *value) {
  uint64_t sum = 0;
  for (size_t i = 0; i < text.size; i++)
    if (!pk_is_digit(text.data[i]) || __builtin_mul_overflow(sum, 10, &sum) ||
        __builtin_add_overflow(sum, text.data[i] - '0', &sum))
      return false;
  *value = sum;
  return text.size > 0;
}

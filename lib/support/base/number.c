#include "profkit/support/base/number.h"

#include <math.h>
#include <stdio.h>

char *pk_format_u128(char *out, pk_u128 value) {
  if (value <= UINT64_MAX)
    return pk_format_u64(out, (uint64_t)value);
  out = pk_format_u128(out, value / 100000000);
  return pk_format_digits(out, (uint32_t)(value % 100000000), 8);
}

char *pk_format_fixed(char *out, double value, unsigned decimals) {
  static const uint32_t powers[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
  if (signbit(value) || !(value < 1e10))
    return out + snprintf(out, PK_FIXED_ROOM, "%.*f", (int)decimals, value);
  uint64_t units = pk_scale_and_round(value, powers[decimals]);
  out = pk_format_u64(out, units / powers[decimals]);
  *out++ = '.';
  return pk_format_digits(out, (uint32_t)(units % powers[decimals]), decimals);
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

bool pk_parse_hex(struct pk_str text, uint64_t *value) {
  if (text.size > 2 && text.data[0] == '0' && (text.data[1] | ' ') == 'x')
    text = pk_str_skip(text, 2);
  uint64_t sum = 0;
  for (size_t i = 0; i < text.size; i++) {
    unsigned letter = (unsigned char)(text.data[i] | ' ') - (unsigned)'a';
    if (sum >> 60 || (!pk_is_digit(text.data[i]) && letter >= 6))
      return false;
    sum = sum << 4 | (pk_is_digit(text.data[i]) ? (unsigned)(text.data[i] - '0') : letter + 10);
  }
  *value = sum;
  return text.size;
}

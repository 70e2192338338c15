#include "profkit/support/base/number.h"

#include <math.h>
#include <stdio.h>

#define TEN(x)                                                                                     \
  (x) | 0 << 24, (x) | 1 << 24, (x) | 2 << 24, (x) | 3 << 24, (x) | 4 << 24, (x) | 5 << 24,        \
      (x) | 6 << 24, (x) | 7 << 24, (x) | 8 << 24, (x) | 9 << 24
#define HUNDRED(x)                                                                                 \
  TEN((x) | 0 << 16), TEN((x) | 1 << 16), TEN((x) | 2 << 16), TEN((x) | 3 << 16),                  \
      TEN((x) | 4 << 16), TEN((x) | 5 << 16), TEN((x) | 6 << 16), TEN((x) | 7 << 16),              \
      TEN((x) | 8 << 16), TEN((x) | 9 << 16)
#define THOUSAND(x)                                                                                \
  HUNDRED((x) | 0 << 8), HUNDRED((x) | 1 << 8), HUNDRED((x) | 2 << 8), HUNDRED((x) | 3 << 8),      \
      HUNDRED((x) | 4 << 8), HUNDRED((x) | 5 << 8), HUNDRED((x) | 6 << 8), HUNDRED((x) | 7 << 8),  \
      HUNDRED((x) | 8 << 8), HUNDRED((x) | 9 << 8)

const uint32_t pk_four_digits[10000] = {THOUSAND(0), THOUSAND(1), THOUSAND(2), THOUSAND(3),
                                        THOUSAND(4), THOUSAND(5), THOUSAND(6), THOUSAND(7),
                                        THOUSAND(8), THOUSAND(9)};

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

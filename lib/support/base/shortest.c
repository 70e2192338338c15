// The fewest digits that read back as the same double. Usual values are worked out exactly in 128
// bits, which is many times faster than printf and strtod.
#include "profkit/support/base/buffer.h"

#include <math.h>

enum { FEWEST_DIGITS = 15, MOST_DIGITS = 17, FRACTION_BITS = 52, EXPONENT_BIAS = 1023 };

// As %g does, for a number with a fraction. The first digit counts 10 to the `exponent`.
static void put_digits(struct pk_buffer *out, uint64_t number, int exponent) {
  char text[PK_NUMBER_ROOM];
  struct pk_str digits = pk_str_between(text, pk_format_u64(text, number));
  while (digits.size > 1 && digits.data[digits.size - 1] == '0')
    digits.size--;
  bool is_scientific = exponent < -4;
  size_t whole = is_scientific ? 1 : exponent < 0 ? 0 : (size_t)exponent + 1;
  pk_put_bytes(out, digits.data, whole);
  if (!whole) {
    pk_put(out, "0.");
    pk_put_repeated(out, '0', (size_t)(-exponent - 1));
  } else if (whole < digits.size) {
    pk_put_char(out, '.');
  }
  pk_put_str(out, pk_str_skip(digits, whole));
  if (is_scientific) {
    pk_put(out, exponent > -10 ? "e-0" : "e-");
    pk_put_u64(out, (uint64_t)-exponent);
  }
}

static pk_u128 power_of_five(int exponent) {
  pk_u128 power = 1;
  while (exponent-- > 0)
    power *= 5;
  return power;
}

// For a value from 1e-12 to 1e13 that is not whole. False if it is rounded up to a power of ten.
static bool put_fraction(struct pk_buffer *out, double value) {
  uint64_t bits, top = UINT64_C(1) << FRACTION_BITS;
  memcpy(&bits, &value, sizeof bits);
  uint64_t mantissa = bits % top + top;
  int binary = (int)(bits >> FRACTION_BITS) - EXPONENT_BIAS;
  int exponent = (binary + 1000) * 30103 / 100000 - 302; // up to 2 too low
  for (uint64_t limit = UINT64_C(1000000000000000), count = FEWEST_DIGITS; count <= MOST_DIGITS;) {
    // The value times 10^scale is `scaled` / 2^shift, and the next double is `step` further on.
    int scale = (int)count - 1 - exponent, shift = FRACTION_BITS - binary - scale;
    pk_u128 step = power_of_five(scale), scaled = mantissa * step, one = (pk_u128)1 << shift;
    if (scaled >> shift >= limit) {
      exponent++;
      continue;
    }
    uint64_t number = (uint64_t)(scaled >> shift);
    pk_u128 below = scaled & (one - 1), above = one - below;
    bool goes_up = above < below || (above == below && number % 2);
    // Below a power of two, doubles are twice as dense.
    if (goes_up ? 2 * above < step : (mantissa == top ? 4 : 2) * below < step) {
      if (number + goes_up == limit)
        return false;
      put_digits(out, number + goes_up, exponent);
      return true;
    }
    count++;
    limit *= 10;
  }
  return false;
}

static void put_by_trial(struct pk_buffer *out, double value) {
  size_t start = out->size;
  for (int digits = FEWEST_DIGITS; digits <= MOST_DIGITS; digits++) {
    out->size = start;
    pk_put_format(out, "%.*g", digits, value);
    if (strtod(out->data + start, NULL) == value)
      return;
  }
}

void pk_put_shortest(struct pk_buffer *out, double value) {
  if (value <= 0 && signbit(value)) {
    pk_put_char(out, '-');
    value = -value;
  }
  if (value < 1e15 && value == (double)(uint64_t)value)
    pk_put_u64(out, (uint64_t)value);
  else if (!(value >= 1e-12 && value < 1e13 && put_fraction(out, value)))
    put_by_trial(out, value);
  *pk_buffer_reserve(out, 1) = 0;
}

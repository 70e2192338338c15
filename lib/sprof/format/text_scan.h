// Scanners for the lines of a text profile. The lengths of numbers are hard to predict, so
// these look at 16 bytes at once instead of branching on each. So many must be readable past the
// line's end.
#ifndef PROFKIT_LIB_SPROF_FORMAT_TEXT_SCAN_H
#define PROFKIT_LIB_SPROF_FORMAT_TEXT_SCAN_H

#include "profkit/sprof/format/text_syntax.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define PK_EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

static inline const char *pk_sprof_skip_spaces(const char *at) {
  uint64_t others;
  while (!(others = pk_le64(at) ^ PK_EACH_BYTE(' ')))
    at += 8;
  return at + __builtin_ctzll(others) / 8;
}

// A bit for each of 16 bytes that is from `low` to `high`, which are ASCII.
static inline unsigned pk_sprof_mark_bytes(const char *at, char low, char high) {
#ifdef __SSE2__
  __m128i bytes = _mm_loadu_si128((const __m128i *)at);
  __m128i marks = low == high
                      ? _mm_cmpeq_epi8(bytes, _mm_set1_epi8(low))
                      : _mm_and_si128(_mm_cmpgt_epi8(bytes, _mm_set1_epi8((char)(low - 1))),
                                      _mm_cmplt_epi8(bytes, _mm_set1_epi8((char)(high + 1))));
  return (unsigned)_mm_movemask_epi8(marks);
#else
  unsigned marks = 0;
  for (unsigned i = 0; i < 16; i++)
    marks |= (unsigned)(at[i] >= low && at[i] <= high) << i;
  return marks;
#endif
}

// Of 1 to 8 digits.
static inline uint64_t pk_sprof_value_of(const char *at, unsigned digits) {
  return pk_value_of_eight_digits(pk_le64(at) << (64 - 8 * digits));
}

// As pk_scan_u64.
static inline const char *pk_sprof_scan_count(const char *at, uint64_t *value) {
  unsigned digits = (unsigned)__builtin_ctz(~pk_sprof_mark_bytes(at, '0', '9'));
  if (PK_UNLIKELY(digits % 16 == 0))
    return pk_scan_u64(at, value);
  *value = digits <= 8 ? pk_sprof_value_of(at, digits)
                       : pk_sprof_value_of(at, digits - 8) * 100000000 +
                             pk_sprof_value_of(at + digits - 8, 8);
  return at + digits;
}

// As pk_sprof_scan_location. In `stops`, it marks the bytes from `start` on that are no digits, but
// for the location's dot; or none, if the location is long.
static inline const char *pk_sprof_scan_short_location(const char *start, uint64_t *location,
                                                       unsigned *stops) {
  unsigned others = ~pk_sprof_mark_bytes(start, '0', '9');
  *stops = others ^ (others & -others & pk_sprof_mark_bytes(start, '.', '.'));
  unsigned digits = (unsigned)__builtin_ctz(others), size = (unsigned)__builtin_ctz(*stops);
  unsigned rest = size - digits, more_digits = rest - (rest != 0);
  if (PK_UNLIKELY(digits - 1 >= 4 || rest == 1 || more_digits > 4)) {
    *stops = 0;
    return pk_sprof_scan_location(start, location);
  }
  // Both numbers are converted at once, each in half of a word: digits are joined to pairs, and
  // pairs to fours.
  uint64_t line = (uint32_t)(pk_le32(start) << (32 - 8 * digits));
  uint32_t discriminator =
      (uint32_t)((uint64_t)pk_le32(start + digits + 1) << (32 - 8 * more_digits));
  uint64_t both = ((line << 32 | discriminator) & PK_EACH_BYTE(0x0f)) * (10 << 8 | 1) >> 8;
  both = (both & UINT64_C(0x00ff00ff00ff00ff)) * (100 << 16 | 1) >> 16;
  *location = (both & UINT64_C(0x0000ffff0000ffff)) << 1;
  return start + size;
}

// Reads the ` COUNT` after the colon of the location at `start`, given its stops. Returns its
// end, or null if it is not there or is long.
static inline const char *pk_sprof_scan_short_count(const char *start, unsigned stops,
                                                    uint64_t *count) {
  if (PK_UNLIKELY(!stops))
    return NULL;
  unsigned first = (unsigned)__builtin_ctz(stops) + 2;
  stops &= stops - 1;
  unsigned end = (unsigned)__builtin_ctz(stops & (stops - 1));
  if (start[first - 1] != ' ' || end - first - 1 >= 8)
    return NULL;
  *count = pk_sprof_value_of(start + first, end - first);
  return start + end;
}

// As pk_sprof_take_call_location.
static inline bool pk_sprof_take_short_call_location(struct pk_str *text, uint64_t *location) {
  const char *end = pk_str_end(*text);
  unsigned colons = text->size > 16 ? pk_sprof_mark_bytes(end - 16, ':', ':') : 0, stops;
  if (!colons)
    return pk_sprof_take_call_location(text, location);
  const char *start = end + 16 - __builtin_clz(colons);
  if (pk_sprof_scan_short_location(start, location, &stops) != end)
    return pk_sprof_take_call_location(text, location);
  *text = pk_str_between(text->data, start - 1);
  return true;
}

// As pk_sprof_take_last_count.
static inline bool pk_sprof_take_short_last_count(struct pk_str *text, uint64_t *count) {
  const char *end = pk_str_end(*text);
  unsigned marks = text->size > 16 ? pk_sprof_mark_bytes(end - 16, '0', '9') : 0;
  unsigned digits = (unsigned)__builtin_clz(~(marks << 16));
  if (PK_UNLIKELY(digits - 1 >= 8 || *(end - digits - 1) != ':'))
    return pk_sprof_take_last_count(text, count);
  *count = pk_sprof_value_of(end - digits, digits);
  text->size -= digits + 1;
  return true;
}

// Removes `NAME:COUNT` and the blanks after it from the start of the text, which a blank or a line
// end must follow. The name ends at the first colon that a whole number follows.
static inline bool pk_sprof_take_target(struct pk_str *text, struct pk_str *name, uint64_t *count) {
  const char *end = pk_str_end(*text);
  for (const char *at = text->data; (at = memchr(at, ':', (size_t)(end - at)));) {
    *name = pk_str_between(text->data, at++);
    const char *number_end = pk_sprof_scan_count(at, count);
    const char *digits_end = number_end ? number_end : at + strspn(at, "0123456789");
    if (digits_end > at && (digits_end == end || pk_is_blank(*digits_end))) {
      *text = pk_str_trim(pk_str_between(digits_end, end));
      return name->size && number_end;
    }
  }
  return false;
}

#endif

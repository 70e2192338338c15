// Ticks as decimal microseconds, correctly rounded from integers. A double would move a time since
// 1970 by up to a quarter of a microsecond.
#ifndef PROFKIT_LIB_XRAY_CONVERT_MICROSECONDS_H
#define PROFKIT_LIB_XRAY_CONVERT_MICROSECONDS_H

#include "profkit/support/base/number.h"

// A "unit" is the last decimal place.
struct pk_microseconds {
  uint64_t units, per_ticks; // a fraction in lowest terms
  unsigned decimals;
  // Neighbouring times share all digits but the last eight. Those of the `tick_count` ticks from
  // `first_tick` on are (ticks since then * units + offset) / per_ticks, which fits 64 bits.
  char prefix[PK_NUMBER_ROOM];
  size_t prefix_size;
  uint64_t first_tick, tick_count, offset;
};

// `decimals` is 1 to 7, and `frequency` is not 0.
struct pk_microseconds pk_microseconds_start(uint64_t frequency, unsigned decimals);

// For a time that does not have the clock's prefix.
char *pk_format_distant_microseconds(char *out, struct pk_microseconds *clock, uint64_t ticks);

static inline char *pk_format_after_prefix(char *out, const struct pk_microseconds *clock,
                                           uint32_t units) {
  uint64_t digits = pk_eight_digits(units) | PK_ASCII_ZEROS;
  size_t whole = 8 - clock->decimals;
  char *end = out + clock->prefix_size + 9, *point = end - 9 + whole;
  memcpy(out, clock->prefix, 32);
  pk_store_le64(end - 9, digits);
  pk_store_le64(point, digits >> 8 * whole << 8 | '.');
  return end;
}

// May touch 2 * PK_NUMBER_ROOM bytes.
static inline char *pk_format_microseconds(char *out, struct pk_microseconds *clock,
                                           uint64_t ticks) {
  uint64_t since = ticks - clock->first_tick, units = since * clock->units + clock->offset;
  if (PK_UNLIKELY(since >= clock->tick_count))
    return pk_format_distant_microseconds(out, clock, ticks);
  if (clock->per_ticks != 1)
    units = (uint64_t)pk_divide_rounded(units, clock->per_ticks);
  return pk_format_after_prefix(out, clock, (uint32_t)units);
}

#endif

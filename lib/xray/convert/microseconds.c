#include "microseconds.h"

enum { UNITS_PER_PREFIX = 100000000 };

struct pk_microseconds pk_microseconds_start(uint64_t frequency, unsigned decimals) {
  uint64_t units = 1000000;
  for (unsigned i = 0; i < decimals; i++)
    units *= 10;
  uint64_t divisor = units;
  for (uint64_t other = frequency, rest; other; divisor = other, other = rest)
    rest = divisor % other;
  return (struct pk_microseconds){units / divisor, frequency / divisor, decimals};
}

static void set_prefix(struct pk_microseconds *clock, pk_u128 prefix) {
  clock->prefix_size = (size_t)(pk_format_u128(clock->prefix, prefix) - clock->prefix);
  pk_u128 start = prefix * UNITS_PER_PREFIX * clock->per_ticks;
  pk_u128 last = (pk_u128)(UNITS_PER_PREFIX - 1) * clock->per_ticks;
  pk_u128 first_tick = (start + clock->units - 1) / clock->units;
  pk_u128 end_tick = (start + last) / clock->units + 1;
  clock->first_tick = (uint64_t)first_tick;
  clock->offset = (uint64_t)(first_tick * clock->units - start);
  clock->tick_count = PK_MAX(last, end_tick) > UINT64_MAX ? 0 : (uint64_t)(end_tick - first_tick);
}

char *pk_format_distant_microseconds(char *out, struct pk_microseconds *clock, uint64_t ticks) {
  pk_u128 units = pk_divide_rounded((pk_u128)ticks * clock->units, clock->per_ticks);
  if (units >= UNITS_PER_PREFIX) {
    set_prefix(clock, units / UNITS_PER_PREFIX);
    return pk_format_after_prefix(out, clock, (uint32_t)(units % UNITS_PER_PREFIX));
  }
  uint32_t per_microsecond = 10;
  for (unsigned i = 1; i < clock->decimals; i++)
    per_microsecond *= 10;
  out = pk_format_u64(out, (uint32_t)units / per_microsecond);
  *out++ = '.';
  return pk_format_digits(out, (uint32_t)units % per_microsecond, clock->decimals);
}

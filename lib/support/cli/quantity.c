#include "profkit/support/cli/quantity.h"

#include <math.h>

struct unit {
  const char *name;
  uint64_t factor;
};

static bool parse_with_unit(const char *text, const struct unit *units, size_t count,
                            uint64_t *value) {
  char *end;
  long double amount = strtold(text, &end);
  for (size_t i = 0; end > text && i < count; i++) {
    long double scaled = amount * (long double)units[i].factor;
    if (strcasecmp(end + strspn(end, " "), units[i].name) == 0 && scaled >= 0 && scaled < 1e19L) {
      *value = (uint64_t)roundl(scaled);
      return true;
    }
  }
  return false;
}

bool pk_parse_duration(const char *text, uint64_t *nanoseconds) {
  static const struct unit units[] = {{"ns", 1},       {"us", 1000},      {"µs", 1000},
                                      {"ms", 1000000}, {"s", 1000000000}, {"min", 60000000000}};
  return parse_with_unit(text, units, PK_COUNT(units), nanoseconds);
}

bool pk_parse_size(const char *text, uint64_t *bytes) {
  static const struct unit units[] = {
      {"", 1},           {"B", 1},           {"k", 1000},     {"kB", 1000},
      {"KiB", 1 << 10},  {"M", 1000000},     {"MB", 1000000}, {"MiB", 1 << 20},
      {"G", 1000000000}, {"GB", 1000000000}, {"GiB", 1 << 30}};
  return parse_with_unit(text, units, PK_COUNT(units), bytes);
}

// Amounts as people type them.
#ifndef PROFKIT_SUPPORT_CLI_QUANTITY_H
#define PROFKIT_SUPPORT_CLI_QUANTITY_H

#include "profkit/support/base/memory.h"

// A number with one of the units ns, us, ms, s and min.
bool pk_parse_duration(const char *text, uint64_t *nanoseconds);

// A number of bytes, perhaps with k, M or G, which count in powers of 1000, or KiB, MiB or GiB.
bool pk_parse_size(const char *text, uint64_t *bytes);

#endif

// The amounts in budgets and thresholds.
#ifndef PROFKIT_LIB_ANALYSIS_GATE_AMOUNTS_H
#define PROFKIT_LIB_ANALYSIS_GATE_AMOUNTS_H

#include "profkit/support/base/memory.h"

enum pk_amount_unit { PK_PLAIN_AMOUNT, PK_TIME_AMOUNT, PK_BYTE_AMOUNT, PK_PERCENT_AMOUNT };

struct pk_amount {
  double value; // a count, nanoseconds, bytes or a percentage
  enum pk_amount_unit unit;
  char counted[64]; // the word after a plain number, if there is one
};

// Such as `1000`, `2M`, `300 samples`, `2.5ms`, `4KiB` or `5%`.
bool pk_parse_amount(const char *text, struct pk_amount *amount);

// Whether the amount is one of a unit from pk_metric_unit. A plain number serves for bytes too.
bool pk_amount_fits(const struct pk_amount *amount, const char *unit);

#endif

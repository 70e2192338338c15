// Budgets: their text, and the worst figure of each function that they match.
#ifndef PROFKIT_LIB_ANALYSIS_GATE_BUDGETS_H
#define PROFKIT_LIB_ANALYSIS_GATE_BUDGETS_H

#include "amounts.h"
#include "sides.h"
#include "verdicts.h"

struct pk_budget {
  char *text, *pattern;
  int metric;
  struct pk_amount limit;
};

// All zeros is empty.
struct pk_budgets {
  struct pk_budget *data;
  size_t size, capacity;
};

// `NAME:METRIC=LIMIT`, and a file of such lines and comments.
struct pk_error *pk_budgets_add(struct pk_budgets *budgets, struct pk_str text);
struct pk_error *pk_budgets_read(struct pk_budgets *budgets, const char *path);
void pk_budgets_cleanup(struct pk_budgets *budgets);

// A budget must hold for each function that it matches, in every run.
struct pk_error *pk_budgets_judge(const struct pk_budgets *budgets, const struct pk_side *side,
                                  struct pk_verdicts *verdicts);

#endif

// Budgets, and comparisons with a baseline. The runs are costs of profiles that share their
// functions.
#ifndef PROFKIT_ANALYSIS_CHECK_H
#define PROFKIT_ANALYSIS_CHECK_H

#include "profkit/model/metric.h"
#include "profkit/support/table/table.h"

enum pk_amount_unit { PK_PLAIN_AMOUNT, PK_TIME_AMOUNT, PK_PERCENT_AMOUNT };

struct pk_amount {
  double value; // a count, nanoseconds or a percentage
  enum pk_amount_unit unit;
};

// Such as `1000`, `2.5ms` or `5%`.
bool pk_parse_amount(const char *text, struct pk_amount *amount);

struct pk_verdict {
  struct pk_str name;
  int metric;
  const char *unit; // ns, samples, calls or %
  double value, limit;
  bool is_over;
  double baseline, p_value; // NAN where they do not apply
};

struct pk_verdicts {
  struct pk_verdict *data;
  size_t size, capacity;
};

struct pk_worst_run {
  bool is_matched;
  double value;
};

struct pk_budget {
  char *text, *pattern;
  int metric;
  struct pk_amount limit;
  PK_VECTOR(struct pk_worst_run) worst; // by name
  const char *unit;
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
struct pk_error *pk_budgets_measure(struct pk_budgets *budgets, const struct pk_costs *run);
struct pk_error *pk_budgets_judge(const struct pk_budgets *budgets,
                                  const struct pk_functions *functions,
                                  struct pk_verdicts *verdicts);

// One run's figures.
struct pk_run {
  bool is_baseline;
  struct pk_cost whole;
  PK_VECTOR(struct pk_function_cost) functions;
};

struct pk_comparison {
  int metric;
  double max_increase; // in percent
  struct pk_amount floor;
  double alpha;
  const struct pk_value_column *column; // of the first run
  const char *unit;
  PK_VECTOR(struct pk_run) runs;
};

// Each is null for its default.
struct pk_comparison_texts {
  const char *max_increase, *floor, *alpha;
};

struct pk_error *pk_comparison_start(struct pk_comparison *comparison,
                                     struct pk_comparison_texts texts);
struct pk_error *pk_comparison_add(struct pk_comparison *comparison, const struct pk_costs *run,
                                   bool is_baseline);
struct pk_error *pk_comparison_judge(const struct pk_comparison *comparison,
                                     const struct pk_functions *functions,
                                     struct pk_verdicts *verdicts);
void pk_comparison_cleanup(struct pk_comparison *comparison);

// The formats are those of a table, then this one, and then `text`, which means `table`.
enum { PK_VERDICT_JUNIT = PK_REPORT_MARKDOWN + 1 };
extern const char *const pk_verdict_format_names[];

size_t pk_verdicts_count_over(const struct pk_verdicts *verdicts);
struct pk_error *pk_verdicts_write(const struct pk_verdicts *verdicts, int format,
                                   struct pk_output *output);

#endif

// The gate: budgets, and comparisons with a baseline. Both end in verdicts. The runs are costs of
// profiles that share their functions. Memory: a figure per function for each budget and run.
#ifndef PROFKIT_ANALYSIS_CHECK_H
#define PROFKIT_ANALYSIS_CHECK_H

#include "profkit/model/metric.h"
#include "profkit/support/table/table.h"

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

struct pk_verdict {
  uint32_t function; // PK_NO_ID for the whole
  int metric;
  const char *unit; // from pk_metric_unit
  double value, limit;
  double baseline, p_value; // NAN where they do not apply
  bool is_over;
  bool is_estimate, is_baseline_estimate;
};

PK_DEFINE_VECTOR(pk_verdicts, struct pk_verdict)

struct pk_worst_run {
  bool is_matched;
  bool is_estimate; // in any run
  double value;
};

struct pk_budget {
  char *text, *pattern;
  int metric;
  struct pk_amount limit;
  PK_VECTOR(struct pk_worst_run) worst; // by function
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

struct pk_run_figure {
  uint64_t value, calls;
  bool is_estimate;
};

// One run's figures, in the metric of the comparison.
struct pk_run {
  bool is_baseline;
  struct pk_run_figure whole; // of a mean, the total
  PK_VECTOR(struct pk_run_figure) functions;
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
// `caption` is lines of printable text on what was measured, which CSV and JSON leave out.
struct pk_error *pk_verdicts_write(const struct pk_verdicts *verdicts,
                                   const struct pk_functions *functions, struct pk_str caption,
                                   int format, struct pk_output *output);

#endif

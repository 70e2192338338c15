// What the gate has found, and how it is written.
#ifndef PROFKIT_LIB_ANALYSIS_GATE_VERDICTS_H
#define PROFKIT_LIB_ANALYSIS_GATE_VERDICTS_H

#include "profkit/analysis/gate.h"

struct pk_verdict {
  uint32_t function; // PK_NO_ID for the whole
  int metric;
  const char *unit; // from pk_metric_unit
  enum pk_status status;
  double value, limit;
  double baseline, p_value; // NAN where they do not apply
  double moved;             // from other functions; the limit allows for it
  bool is_estimate, is_baseline_estimate, is_lower_bound;
  bool is_unnamed;          // so it cannot be told whether the budget is for it
  bool lacks_work;          // it would pass, but the recording has lost too much to tell
  bool may_hide_a_rise;     // further runs might take it past its limit
  unsigned more_runs;       // on each side, that would probably decide an inconclusive comparison
  struct pk_str path;       // the callers that explain it, or for the whole the functions that do
  struct pk_str short_path; // the same for people, with long names shortened
};

PK_DEFINE_VECTOR(pk_verdicts, struct pk_verdict)

// The worst of them.
enum pk_status pk_verdicts_status(const struct pk_verdicts *verdicts);

// The worst first. Comparisons follow budgets, and go by their rise, with the whole last.
void pk_verdicts_sort(struct pk_verdicts *verdicts);

// An amount in a unit from pk_metric_unit, such as `1.25 ms` or `3.20G instructions`.
void pk_put_amount(struct pk_buffer *out, const char *unit, double amount);

struct pk_results {
  const struct pk_verdicts *verdicts;
  const struct pk_functions *functions;
  size_t runs, baseline_runs;
  bool lists_all;
  struct pk_str caption; // lines of printable text on what was measured; not for CSV and JSON
};

struct pk_error *pk_results_write(const struct pk_results *results, int format,
                                  struct pk_output *output);

#endif

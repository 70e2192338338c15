// The gate: budgets, and comparisons with a baseline. Each row gets one of three verdicts, and so
// does the whole. Memory: the costs of all runs, and a verdict for each function that is judged.
#ifndef PROFKIT_ANALYSIS_GATE_H
#define PROFKIT_ANALYSIS_GATE_H

#include "profkit/import/profiles.h"
#include "profkit/support/table/table.h"

// From the best to the worst.
enum pk_status { PK_OK, PK_INCONCLUSIVE, PK_OVER };

// The formats are those of a table, then this one, and then `text`, which means `table`.
enum { PK_VERDICT_JUNIT = PK_REPORT_MARKDOWN + 1 };
extern const char *const pk_verdict_format_names[];
// The metrics that can be compared with a baseline, and a null.
extern const char *const pk_gate_metric_names[];

// A text is null for its default.
struct pk_gate_options {
  struct pk_arguments limits, budget_files;
  const char *max_increase, *floor, *alpha;
  int metric;
  bool lists_all; // for people too
  bool has_baseline, has_old_executable;
};

struct pk_gate;

// Reads the budgets, and tells the profiles what to keep. Both arguments must outlive the gate.
struct pk_error *pk_gate_open(const struct pk_gate_options *options, struct pk_profiles *profiles,
                              struct pk_gate **gate);
void pk_gate_close(struct pk_gate *gate);

// The profiles that were appended since the last call are runs of this side.
void pk_gate_take_runs(struct pk_gate *gate, bool are_baseline);

// Finishes the profiles, and judges all runs so far. It fails if they cannot be compared. With
// `is_repeated`, the caller adds runs and judges again until pk_gate_is_decided.
struct pk_error *pk_gate_judge(struct pk_gate *gate, bool is_repeated);

// The rest is about the latest judgement.

enum pk_status pk_gate_status(const struct pk_gate *gate);
// Whether further runs are unlikely to change the status.
bool pk_gate_is_decided(const struct pk_gate *gate);
struct pk_error *pk_gate_write(struct pk_gate *gate, int format, struct pk_output *output);

#endif

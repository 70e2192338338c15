// What the views share: one kind of row, its order, and its columns. A view lists rows, and names
// the fields of them that it shows. Memory: about twice the rows that are written.
#ifndef PROFKIT_LIB_ANALYSIS_VIEWS_ROWS_H
#define PROFKIT_LIB_ANALYSIS_VIEWS_ROWS_H

#include "profkit/analysis/views.h"
#include "profkit/model/metric.h"
#include "profkit/support/table/table.h"

enum pk_figure {
  PK_SELF_FIGURE = 1 << PK_METRIC_SELF,
  PK_TOTAL_FIGURE = 1 << PK_METRIC_TOTAL,
  PK_CALLS_FIGURE = 1 << PK_METRIC_CALLS,
};

struct pk_row {
  uint32_t function;   // PK_NO_ID in the row of a thread
  uint32_t caller;     // PK_NO_ID for a root
  uint32_t file, line; // 0 where they are not known
  uint32_t depth;
  uint32_t root_set;   // of a thread
  struct pk_cost cost; // the total of a single call is its duration
  uint64_t start, thread;
  bool has_thread;
  uint8_t unknown, estimated; // sets of figures
  struct pk_str text;         // of a source line; all zeros if it cannot be read
};

PK_DEFINE_VECTOR(pk_rows, struct pk_row)

enum pk_field {
  PK_END_OF_FIELDS,
  PK_FIELD_NAME,
  PK_FIELD_INDENTED_NAME,
  PK_FIELD_CALLER,
  PK_FIELD_SELF,
  PK_FIELD_SHARE,
  PK_FIELD_TOTAL,
  PK_FIELD_TOTAL_SHARE,
  PK_FIELD_CALLS,
  PK_FIELD_UNIT,
  PK_FIELD_DEPTH,
  PK_FIELD_FILE,
  PK_FIELD_MODULE,
  PK_FIELD_ESTIMATED,
  PK_FIELD_LINE,
  PK_FIELD_TEXT,
  PK_FIELD_THREAD,
  PK_FIELD_THREAD_NAME,
  PK_FIELD_PROCESS,
  PK_FIELD_PROCESS_NAME,
  PK_FIELD_DURATION,
  PK_FIELD_START,
  PK_FIELD_END,
  PK_FIELDS
};

// One view in the making.
struct pk_report {
  const struct pk_view_options *options;
  const struct pk_import_options *import;
  const struct pk_costs *costs;
  struct pk_focus *focus;
  enum pk_sort_key sort;
  size_t limit;
  struct pk_rows rows;
  bool is_cut;    // the first `limit` rows are in order, and others have been dropped
  uint64_t least; // if it is cut, the leading figure of the last of those rows
};

static inline void pk_report_cleanup(struct pk_report *report) { pk_rows_cleanup(&report->rows); }

// With the figures that the input lacks, and its estimates, marked.
struct pk_row pk_cost_row(const struct pk_costs *costs, uint32_t function, struct pk_cost cost);
struct pk_row pk_function_row(const struct pk_costs *costs, uint32_t function);

// Negative if `a` goes first. Rows of different functions or lines are never equal.
int pk_compare_rows(const struct pk_costs *costs, enum pk_sort_key key, const struct pk_row *a,
                    const struct pk_row *b);

// What a report goes by first, largest first; 0 unless that is a cost. In the view of callers it is
// taken from the function's whole cost.
static inline uint64_t pk_leading_figure(const struct pk_report *report,
                                         const struct pk_cost *cost) {
  switch (report->sort) {
  case PK_SORT_SELF:
    return cost->self;
  case PK_SORT_TOTAL:
  case PK_SORT_DURATION:
    return cost->total;
  default:
    return report->sort == PK_SORT_CALLS ? cost->calls : 0;
  }
}

// Rows may be offered in any order. Sorting then leaves the first `limit` of them.
void pk_report_offer(struct pk_report *report, struct pk_row row);
void pk_report_sort(struct pk_report *report);

// `fields` ends in PK_END_OF_FIELDS. People do not see a column of calls, source text, threads or
// processes in which no row has a value.
struct pk_error *pk_write_rows(const struct pk_report *report, const struct pk_rows *rows,
                               const enum pk_field *fields, struct pk_output *output);

#endif

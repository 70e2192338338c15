// The state that the single reports share, and their writers. pk_gmon_prepare fills it before any
// report is written, so the threads that format rows only read it.
// Memory: the names that are shown, twice with a call graph, and a few ids per symbol.
#ifndef PROFKIT_LIB_GMON_REPORT_REPORTS_H
#define PROFKIT_LIB_GMON_REPORT_REPORTS_H

#include "profkit/gmon/report/report.h"
#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/strpool.h"

// All that a line of the call graph needs to know of a symbol, in one place in memory.
struct pk_gmon_reference {
  uint64_t unit_calls; // the calls into `unit` from outside it
  uint32_t unit;       // see pk_gmon_unit
  uint32_t size;       // of the text
  char text[];         // the name with its cycle and number, and the line end
};

struct pk_gmon_report {
  struct pk_gmon_analysis *analysis;
  const struct pk_gmon_report_options *options;
  struct pk_output *output;
  double rate; // samples per unit of time
  bool has_page;

  // By symbol. A name is ready to print, and is set only if a report can show it.
  struct pk_str *names;
  PK_VECTOR(char *) name_blocks;
  uint32_t *by_name;  // the symbols in the order of their raw names
  uint32_t *by_calls; // those with most calls first, and then by name
  // The call graph's order of all nodes, and each node's number in it, from 1.
  uint32_t *by_graph_time, *graph_numbers;
  const struct pk_gmon_reference **references; // by symbol
  struct pk_arena reference_memory;
};

// Completes the analysis, and sets those of the fields above that the chosen reports need.
void pk_gmon_prepare(struct pk_gmon_report *report);
// The steps of pk_gmon_prepare, in order.
void pk_gmon_sort_symbols(struct pk_gmon_report *report);
void pk_gmon_number_entries(struct pk_gmon_report *report);
void pk_gmon_make_references(struct pk_gmon_report *report);

// Puts a form feed between reports.
static inline void pk_gmon_start_page(struct pk_gmon_report *report) {
  pk_put(&report->output->pending, report->has_page ? "\f\n" : "");
  report->has_page = true;
}

struct pk_error *pk_gmon_write_flat(struct pk_gmon_report *report);
struct pk_error *pk_gmon_write_graph(struct pk_gmon_report *report);
struct pk_error *pk_gmon_write_index(struct pk_gmon_report *report);
struct pk_error *pk_gmon_write_counts(struct pk_gmon_report *report);
struct pk_error *pk_gmon_write_source(struct pk_gmon_report *report);
struct pk_error *pk_gmon_write_function_order(struct pk_gmon_report *report);
struct pk_error *pk_gmon_write_file_order(struct pk_gmon_report *report);
struct pk_error *pk_gmon_write_data(struct pk_gmon_report *report);

// The symbols of the flat profile, in order; for the caller to release.
struct pk_id_vector pk_gmon_list_flat_rows(const struct pk_gmon_report *report);

struct pk_gmon_blocks {
  const struct pk_keyed *data;
  size_t size;
};

// The block counts within a symbol; none outside line mode.
struct pk_gmon_blocks pk_gmon_find_blocks(const struct pk_gmon_report *report, size_t index);

void pk_gmon_put_name(struct pk_buffer *out, const struct pk_gmon_report *report,
                      const struct pk_gmon_symbol *symbol);
void pk_gmon_put_file_name(struct pk_buffer *out, const struct pk_gmon_report *report,
                           const char *path);
static inline void pk_gmon_put_reference(struct pk_buffer *out,
                                         const struct pk_gmon_reference *reference) {
  char *at = pk_buffer_reserve(out, reference->size + PK_COPY_BLOCK);
  pk_buffer_commit(out, pk_copy_blocks(at, (struct pk_str){reference->text, reference->size}));
}

// `[7]`, or `(7)` for a node that has no entry. May touch PK_NUMBER_ROOM bytes.
static inline char *pk_gmon_format_number(char *out, const struct pk_gmon_report *report,
                                          uint32_t node) {
  bool is_shown = report->analysis->nodes.data[node].is_shown;
  *out++ = is_shown ? '[' : '(';
  out = pk_format_u64(out, report->graph_numbers[node]);
  *out++ = is_shown ? ']' : ')';
  return out;
}

extern const char pk_gmon_flat_legend[], pk_gmon_graph_legend[];

#endif

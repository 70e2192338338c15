// What the single reports share.
#ifndef PROFKIT_LIB_GMON_REPORTS_H
#define PROFKIT_LIB_GMON_REPORTS_H

#include "profkit/gmon/report.h"

struct pk_gmon_report {
  const struct pk_gmon_analysis *analysis;
  const struct pk_gmon_report_options *options;
  struct pk_output *output;
  double rate; // samples per unit of time

  // By symbol. A name is ready to print, and is set only if a report can show it.
  struct pk_str *names;
  struct pk_arena name_memory;
  uint32_t *by_name, *name_ranks; // the order of the raw names

  // The call graph's order of all nodes, and each node's number in it, from 1.
  uint32_t *by_graph_time, *graph_numbers;
};

// Sets the names and their order.
void pk_gmon_prepare_names(struct pk_gmon_report *report);
// Sets the graph's order and numbers.
void pk_gmon_number_entries(struct pk_gmon_report *report);

struct pk_error *pk_gmon_write_flat(const struct pk_gmon_report *report);
struct pk_error *pk_gmon_write_graph(const struct pk_gmon_report *report);
struct pk_error *pk_gmon_write_index(const struct pk_gmon_report *report);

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

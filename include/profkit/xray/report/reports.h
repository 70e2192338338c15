// llvm-xray's reports on the calls in a log. Only calls that have both an entry and an exit count.
// Memory: the distinct functions, edges or call paths, and the durations that percentiles need,
// which go to a temporary file when they are many.
#ifndef PROFKIT_XRAY_REPORT_REPORTS_H
#define PROFKIT_XRAY_REPORT_REPORTS_H

#include "profkit/support/io/output.h"
#include "profkit/xray/map/names.h"

struct pk_xray_report_options {
  struct pk_xray_names *names; // loaded
  bool keep_going;
  bool deduce_sibling_calls;
  const struct pk_common_options *common;
};

#define PK_XRAY_KEEP_GOING_OPTION(options)                                                         \
  {"keep-going", 'k', NULL, "go on after a record that fits no call", .on = &(options).keep_going}
#define PK_XRAY_DEDUCE_OPTION(options)                                                             \
  {"deduce-sibling-calls", 'd', NULL,                                                              \
   "let an exit close the frames above its own, as after a throw",                                 \
   .on = &(options).deduce_sibling_calls}

// Keeps the first operand for each file, with a note on the others. A drop-in keeps them all.
void pk_xray_drop_repeated_logs(struct pk_common_options *common);

enum pk_xray_statistic {
  PK_XRAY_NO_STATISTIC,
  PK_XRAY_COUNT,
  PK_XRAY_MIN,
  PK_XRAY_MEDIAN,
  PK_XRAY_90TH,
  PK_XRAY_99TH,
  PK_XRAY_MAX,
  PK_XRAY_SUM,
  PK_XRAY_STATISTICS,
};

extern const char *const pk_xray_statistic_names[];

#define PK_XRAY_STATISTIC_OPTION(name, letter, destination)                                        \
  {name,                                                                                           \
   letter,                                                                                         \
   "STAT",                                                                                         \
   "(default: none)",                                                                              \
   .choice = &(destination),                                                                       \
   .choices = pk_xray_statistic_names}

enum { PK_XRAY_BY_ID = PK_XRAY_NO_STATISTIC, PK_XRAY_BY_NAME = PK_XRAY_STATISTICS };

// The choices are ints, as the option table stores them.
struct pk_xray_account_layout {
  int sort; // PK_XRAY_BY_ID, PK_XRAY_BY_NAME or a statistic
  int is_descending;
  int format; // a pk_report_format; any other is a table
  int top;    // 0 or less for all
  bool recursive_calls_only;
};

struct pk_error *pk_xray_write_account(struct pk_arguments paths,
                                       const struct pk_xray_report_options *options,
                                       const struct pk_xray_account_layout *layout,
                                       struct pk_output *output);

struct pk_xray_stack_layout {
  bool per_thread, aggregate_threads;
  bool all_stacks;
  int is_flame, counts_calls;
  int format; // a pk_report_format; a table has llvm-xray's layout
};

struct pk_error *pk_xray_write_stacks(const struct pk_arguments *paths,
                                      const struct pk_xray_report_options *options,
                                      const struct pk_xray_stack_layout *layout,
                                      struct pk_output *output);

enum { PK_XRAY_LABEL_LIMIT = 40 };

// The labels and colours each take a pk_xray_statistic.
struct pk_xray_graph_layout {
  int edge_label, vertex_label, edge_color, vertex_color;
  int name_limit; // in bytes
};

struct pk_error *pk_xray_write_graph(struct pk_arguments paths,
                                     const struct pk_xray_report_options *options,
                                     const struct pk_xray_graph_layout *layout,
                                     struct pk_output *output);

struct pk_error *pk_xray_write_graph_diff(const char *const paths[2],
                                          const struct pk_xray_report_options options[2],
                                          const struct pk_xray_graph_layout *layout,
                                          struct pk_output *output);

#endif

// Pictures and pages of finished costs.
#ifndef PROFKIT_EXPORT_PAGES_H
#define PROFKIT_EXPORT_PAGES_H

#include "profkit/model/metric.h"
#include "profkit/support/io/output.h"

// A line of a function's source. Without a number, its text says what is wrong with the file.
struct pk_source_line {
  uint32_t function, number;
  uint32_t file, text; // texts
};

PK_DEFINE_VECTOR(pk_source_lines, struct pk_source_line)

struct pk_page {
  const struct pk_costs *costs;
  // May be null. Else it shares the pool of names, and the page shows the change from it: its
  // tables lead with one metric, and frames take their colour from one.
  const struct pk_costs *baseline;
  int table_metric, color_metric;
  // The baseline's total before it was scaled to that of `costs`, or 0 if it was not.
  uint64_t unscaled_total;
  // For HTML. Without it, the page leaves out the folders of absolute paths too.
  const struct pk_source_lines *source;
};

// A flame graph.
struct pk_error *pk_write_svg(const struct pk_page *page, struct pk_output *output);

// One file that needs no network. It holds every event, thread and line that the profiles have.
struct pk_error *pk_write_html(const struct pk_page *page, struct pk_output *output);

#endif

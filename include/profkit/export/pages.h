// Pictures and pages of finished costs.
#ifndef PROFKIT_EXPORT_PAGES_H
#define PROFKIT_EXPORT_PAGES_H

#include "profkit/model/metric.h"
#include "profkit/support/io/output.h"

struct pk_page {
  const struct pk_costs *costs;
  // May be null. Else it shares the pool of names, and the page shows the change from it: its
  // tables lead with one metric, and frames take their colour from one.
  const struct pk_costs *baseline;
  int table_metric, color_metric;
};

// A flame graph.
struct pk_error *pk_write_svg(const struct pk_page *page, struct pk_output *output);

// One file that needs no network.
struct pk_error *pk_write_html(const struct pk_page *page, struct pk_output *output);

#endif

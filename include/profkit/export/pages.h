// Pictures and pages of finished costs. With a baseline, which may be null and which shares their
// pool of names, they show the change from it.
#ifndef PROFKIT_EXPORT_PAGES_H
#define PROFKIT_EXPORT_PAGES_H

#include "profkit/model/costs.h"
#include "profkit/support/output.h"

// A flame graph.
struct pk_error *pk_write_svg(const struct pk_costs *costs, const struct pk_costs *baseline,
                              struct pk_output *output);

// One file that needs no network.
struct pk_error *pk_write_html(const struct pk_costs *costs, const struct pk_costs *baseline,
                               struct pk_output *output);

#endif

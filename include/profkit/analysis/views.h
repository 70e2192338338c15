// Tables of finished costs. `top` is the most rows.
#ifndef PROFKIT_ANALYSIS_VIEWS_H
#define PROFKIT_ANALYSIS_VIEWS_H

#include "profkit/model/costs.h"
#include "profkit/support/io/output.h"

enum pk_view { PK_VIEW_TOP, PK_VIEW_TREE, PK_VIEW_CALLERS };
extern const char *const pk_view_names[];

struct pk_error *pk_write_view(const struct pk_costs *costs, int view, size_t top, int format,
                               struct pk_output *output);

#endif

#ifndef PROFKIT_GMON_COSTS_H
#define PROFKIT_GMON_COSTS_H

#include "profkit/gmon/analysis.h"
#include "profkit/model/costs.h"

// Sets functions and arcs as gprof reports them, and stacks that are estimated from those.
void pk_gmon_costs(const struct pk_gmon_analysis *analysis, struct pk_costs *costs);

#endif

// Formats that show finished costs.
#ifndef PROFKIT_EXPORT_COSTS_H
#define PROFKIT_EXPORT_COSTS_H

#include "profkit/model/costs.h"
#include "profkit/support/output.h"

typedef struct pk_error *pk_costs_writer(const struct pk_costs *costs, struct pk_output *output);

// Of stacks.
pk_costs_writer pk_write_pprof, pk_write_folded, pk_write_speedscope;

// Of functions and arcs.
pk_costs_writer pk_write_callgrind, pk_write_dot;

#endif

// An analysis's symbols as functions of the shared model.
#ifndef PROFKIT_LIB_GMON_ANALYSIS_FUNCTIONS_H
#define PROFKIT_LIB_GMON_ANALYSIS_FUNCTIONS_H

#include "profkit/gmon/analysis/analysis.h"
#include "profkit/symbolize/module.h"

// Adds the program's symbols that have samples or arcs to `functions`, which are the module's.
// The result has their ids by symbol, and is for the caller to free.
uint32_t *pk_gmon_add_functions(const struct pk_gmon_analysis *analysis, struct pk_module *module,
                                const struct pk_functions *functions, unsigned threads);

#endif

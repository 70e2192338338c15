// What to tell a user whose profile is missing, thin or inexact. It changes no figure and keeps no
// memory.
#ifndef PROFKIT_GMON_ANALYSIS_ADVICE_H
#define PROFKIT_GMON_ANALYSIS_ADVICE_H

#include "profkit/gmon/analysis/analysis.h"

// Why the program may have left no profile at this path; null if there is one.
const char *pk_gmon_why_missing(const char *path, const struct pk_object *program);

// Warns of what makes a report empty, thin or inexact.
void pk_gmon_explain_gaps(const struct pk_gmon_analysis *analysis);

#endif

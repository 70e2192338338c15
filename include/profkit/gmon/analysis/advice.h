// What to report on a profile, and what to tell a user who has none.
#ifndef PROFKIT_GMON_ANALYSIS_ADVICE_H
#define PROFKIT_GMON_ANALYSIS_ADVICE_H

#include "profkit/gmon/report/report.h"

// Fails if a report that was asked for lacks its data.
struct pk_error *pk_gmon_check_reports(const struct pk_gmon *profile, bool adds_static_calls,
                                       const struct pk_gmon_report_options *options);

// Sets the reports to all that the profile has data for, but for those that the user turned off.
struct pk_error *pk_gmon_choose_reports(const struct pk_gmon_analysis *analysis,
                                        bool adds_static_calls, unsigned turned_off,
                                        struct pk_gmon_report_options *options);

// Why the program may have left no profile at this path; null if there is one.
const char *pk_gmon_why_missing(const char *path, const struct pk_object *program);

// Warns of what makes a report empty, thin or inexact.
void pk_gmon_explain_gaps(const struct pk_gmon_analysis *analysis);

#endif

// How each view finds its rows. A list fills the report with those that --function picks, in order.
#ifndef PROFKIT_LIB_ANALYSIS_VIEWS_LISTS_H
#define PROFKIT_LIB_ANALYSIS_VIEWS_LISTS_H

#include "rows.h"

void pk_list_functions(struct pk_report *report);
void pk_list_paths(struct pk_report *report);
void pk_list_callers(struct pk_report *report);
void pk_list_lines(struct pk_report *report);
void pk_list_threads(struct pk_report *report);
void pk_list_slowest(struct pk_report *report);

// A row for each function, file and line, in no order; for the caller to release.
struct pk_rows pk_add_up_lines(const struct pk_costs *costs);

// Writes the source of the functions that the report lists.
struct pk_error *pk_write_source(const struct pk_report *report, const enum pk_field *fields,
                                 struct pk_output *output);

// Adds that source to `lines` instead. The files must not be newer than `reference`.
void pk_excerpt_source(const struct pk_report *report, const char *reference,
                       struct pk_functions *functions, struct pk_source_lines *lines);

#endif

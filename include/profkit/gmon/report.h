// GNU gprof's text reports.
#ifndef PROFKIT_GMON_REPORT_H
#define PROFKIT_GMON_REPORT_H

#include "profkit/gmon/analysis.h"
#include "profkit/support/output.h"

struct pk_gmon_report_options {
  bool flat, graph; // the graph comes with its index
  bool brief, show_unused, demangle;
  unsigned index_width;
  unsigned threads;
};

struct pk_error *pk_gmon_write_reports(const struct pk_gmon_analysis *analysis,
                                       const struct pk_gmon_report_options *options,
                                       struct pk_output *output);

#endif

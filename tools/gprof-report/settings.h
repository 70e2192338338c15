// gprof's command line.
#ifndef PROFKIT_TOOLS_GPROF_REPORT_SETTINGS_H
#define PROFKIT_TOOLS_GPROF_REPORT_SETTINGS_H

#include "profkit/gmon/report/report.h"

struct settings {
  struct pk_common_options common;
  struct pk_gmon_files files; // without its paths and program
  struct pk_gmon_analysis_options analysis;
  struct pk_gmon_report_options report;
  unsigned mentioned_reports; // turned on or off by an option
  bool filters_graph;         // with -e or -f, which change no other report
  bool writes_sum, force;
};

struct pk_error *settings_parse(struct settings *settings, int argc, char **argv);
void settings_cleanup(struct settings *settings);

#endif

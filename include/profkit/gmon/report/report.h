// GNU gprof's reports, and the same figures as data. The number of threads never changes the
// output. Memory: the names that are shown and a few ids per symbol; the text is written as it is
// made.
#ifndef PROFKIT_GMON_REPORT_REPORT_H
#define PROFKIT_GMON_REPORT_REPORT_H

#include "profkit/gmon/analysis/analysis.h"
#include "profkit/support/cli/options.h"
#include "profkit/support/io/output.h"

// A set of reports is a mask of these. A report that takes symspecs has the bit of its list.
enum pk_gmon_report_kind {
  PK_GMON_FLAT_REPORT = 1 << PK_GMON_FLAT,
  PK_GMON_GRAPH_REPORT = 1 << PK_GMON_GRAPH, // with its index
  PK_GMON_SOURCE_REPORT = 1 << PK_GMON_SOURCE,
  PK_GMON_COUNTS_REPORT = 1 << PK_GMON_COUNTS,
  PK_GMON_FILE_INFO = 1 << 8,
  PK_GMON_FUNCTION_ORDER = 1 << 9,
  PK_GMON_FILE_ORDER = 1 << 10,
};

struct pk_gmon_report_options {
  unsigned reports;
  int format; // as CSV or JSON there are only the flat profile and the arcs
  bool brief, show_unused, traditional;
  int demangling;
  bool by_line, shows_locations, shows_full_paths;
  unsigned index_width;

  // For annotated source.
  struct pk_arguments source_folders; // each may be a list with colons
  bool writes_files, marks_all_lines;
  uint64_t min_count;
  unsigned table_length;

  const char *function_map; // for the file order: the output of nm -A
  unsigned threads;
};

// Fails if a report that was asked for lacks its data.
struct pk_error *pk_gmon_check_reports(const struct pk_gmon *profile, bool adds_static_calls,
                                       const struct pk_gmon_report_options *options);

// Sets the reports to all that the profile has data for, but for those that the user turned off.
struct pk_error *pk_gmon_choose_reports(const struct pk_gmon_analysis *analysis,
                                        bool adds_static_calls, unsigned turned_off,
                                        struct pk_gmon_report_options *options);

// Takes the analysis as pk_gmon_analyze leaves it, and completes it.
struct pk_error *pk_gmon_write_reports(struct pk_gmon_analysis *analysis,
                                       const struct pk_gmon_report_options *options,
                                       struct pk_output *output);

// Writes the profile as one file in the given layout, without the arcs that were not selected.
struct pk_error *pk_gmon_write_sum(const struct pk_gmon_analysis *analysis, int layout,
                                   struct pk_output *output);

#endif

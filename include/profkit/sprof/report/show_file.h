// Reads a profile and prints the views of it that are asked for, in llvm-profdata's order. Memory:
// the profile, or only the function that is asked for if the file has an offset table.
#ifndef PROFKIT_SPROF_REPORT_SHOW_FILE_H
#define PROFKIT_SPROF_REPORT_SHOW_FILE_H

#include "profkit/sprof/format/read.h"
#include "profkit/sprof/report/show.h"

struct pk_sprof_show_options {
  struct pk_sprof_read_options read;
  struct pk_sprof_summary_options summary;
  const char *function; // the only one to dump, or null
  bool demangle;
  bool symbol_list, cutoffs, hot_functions;
  bool sections;  // instead of all else
  bool overview;  // instead of the dump of all functions
  int format;     // of the overview; the dump is JSON or text
  uint64_t top;   // rows of the overview, or else of the hot functions; 0 for the default
  bool is_strict; // an option that cannot apply to the profile is an error
  unsigned threads;
};

struct pk_error *pk_sprof_show_file(const char *path, const struct pk_sprof_show_options *options,
                                    struct pk_output *output);

#endif

// The tables of prof-report. A view says what it needs of a profile, and is then written from that.
// Memory: the rows that are written, and for `lines` and `source` every line with a cost.
#ifndef PROFKIT_ANALYSIS_VIEWS_H
#define PROFKIT_ANALYSIS_VIEWS_H

#include "profkit/export/pages.h"
#include "profkit/import/profiles.h"
#include "profkit/model/costs.h"

enum pk_view {
  PK_VIEW_TOP,
  PK_VIEW_TREE,
  PK_VIEW_CALLERS,
  PK_VIEW_LINES,
  PK_VIEW_SOURCE,
  PK_VIEW_THREADS,
  PK_VIEW_SLOWEST,
};

enum pk_sort_key {
  PK_SORT_SELF,
  PK_SORT_TOTAL,
  PK_SORT_CALLS,
  PK_SORT_NAME,
  PK_SORT_FILE,
  PK_SORT_THREAD,
  PK_SORT_DURATION,
  PK_SORT_START,
};

// Each ends in a null.
extern const char *const pk_view_names[], *const pk_sort_key_names[];

struct pk_view_options {
  int view, format;
  int sort;       // -1 for the view's own order
  uint64_t top;   // the most rows, or in `source` functions; 0 for the view's default
  uint64_t depth; // the most levels of a tree; UINT64_MAX for all
  struct pk_arguments source_folders;
};

// Checks that the options apply to the view, and tells the profiles what to keep when they read.
struct pk_error *pk_view_prepare(const struct pk_view_options *options,
                                 struct pk_profiles *profiles);

// For one finished profile. It fails if the input lacks what the view shows.
struct pk_error *pk_view_write(const struct pk_view_options *options, struct pk_profiles *profiles,
                               struct pk_output *output);

// Adds to `lines` the text that the view `source` shows for these costs, which are of the last
// profile. The files must not be newer than `reference`.
struct pk_error *pk_view_excerpt_source(const struct pk_view_options *options,
                                        struct pk_profiles *profiles, const struct pk_costs *costs,
                                        const char *reference, struct pk_source_lines *lines);

#endif

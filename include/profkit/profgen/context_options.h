// The options for context-sensitive profiles, with llvm-profgen's flags and defaults.
#ifndef PROFKIT_PROFGEN_CONTEXT_OPTIONS_H
#define PROFKIT_PROFGEN_CONTEXT_OPTIONS_H

#include "profkit/sprof/summary.h"

// Thresholds and limits are sizes of code.
struct pk_preinliner_options {
  bool is_enabled;
  bool measures_code; // otherwise a context's size is its number of lines
  bool replays;       // it inlines just what the profiled program had inlined
  unsigned hot_threshold, cold_threshold, previous_inlining_multiplier;
  unsigned growth_limit, min_limit, max_limit;
};

// A negative length or depth means no limit.
struct pk_context_options {
  int longest_cycle;
  int max_depth, max_unsymbolized_depth;
  bool infers_missing_frames;
  unsigned max_search_depth;
  const char *merges_cold; // "true" or "false"; null merges them unless the pre-inliner runs
  unsigned cold_depth;
  bool nests;
  struct pk_preinliner_options preinliner;

  // These apply to other kinds of profile too, so their flags are not among the ones below.
  bool trims_cold, updates_totals, fills_all_functions;
  const struct pk_sprof_summary_options *summary;
};

#define PK_DEFAULT_CONTEXT_OPTIONS                                                                 \
  {                                                                                                \
      .longest_cycle = -1,                                                                         \
      .max_depth = -1,                                                                             \
      .max_unsymbolized_depth = -1,                                                                \
      .infers_missing_frames = true,                                                               \
      .max_search_depth = UINT32_MAX,                                                              \
      .cold_depth = 1,                                                                             \
      .nests = true,                                                                               \
      .preinliner = {.is_enabled = true,                                                           \
                     .measures_code = true,                                                        \
                     .hot_threshold = 1500,                                                        \
                     .previous_inlining_multiplier = 100,                                          \
                     .growth_limit = 12,                                                           \
                     .min_limit = 100,                                                             \
                     .max_limit = 50000},                                                          \
  }

// Appends the flags, which store into `options`.
void pk_add_context_flags(struct pk_option_vector *flags, struct pk_context_options *options);

#endif

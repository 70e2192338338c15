// Summaries, and the thresholds for hot and cold that follow from them. Memory: the distinct body
// counts.
#ifndef PROFKIT_SPROF_SUMMARY_H
#define PROFKIT_SPROF_SUMMARY_H

#include "profkit/sprof/profile.h"
#include "profkit/support/cli/options.h"

struct pk_sprof_summary_options {
  struct pk_threshold hot, cold;
  bool adds_up_contexts; // a function's contexts count as one frame
};

#define PK_SPROF_DEFAULT_SUMMARY {PK_DEFAULT_HOT_THRESHOLD, {999999, UINT64_MAX}, true}

#define PK_SPROF_SUMMARY_OPTIONS(options)                                                          \
  PK_HOT_THRESHOLD_OPTIONS((options).hot),                                                         \
      {"profile-summary-cutoff-cold", 0, "N",                                                      \
       "cold counts lie beyond N millionths (default: 999999)", .count = &(options).cold.cutoff},  \
      {"profile-summary-cold-count", 0, "N", "a fixed threshold for cold",                         \
       .count = &(options).cold.count},                                                            \
  {                                                                                                \
    "profile-summary-contextless", 0, NULL, "summarize functions, not contexts (the default)",     \
        .on = &(options).adds_up_contexts                                                          \
  }

// Fails if a hot or a cold threshold was given that nothing will use. The argument for each is null
// if this run uses it, and else names the options or tools that do, for the message.
struct pk_error *pk_sprof_refuse_unused_thresholds(const struct pk_sprof_summary_options *options,
                                                   const char *hot_user, const char *cold_user);

struct pk_summary pk_sprof_summarize(const struct pk_sprof *profile,
                                     const struct pk_sprof_frames *frames,
                                     const struct pk_sprof_summary_options *options);

// The summary that was stored in the profile's file, or else a computed one.
struct pk_summary pk_sprof_get_summary(const struct pk_sprof *profile,
                                       const struct pk_sprof_frames *frames,
                                       const struct pk_sprof_summary_options *options);

// The body counts of a frame, at every depth.
struct pk_sprof_blocks {
  uint64_t sum, max;
};

struct pk_sprof_blocks pk_sprof_measure_blocks(const struct pk_sprof_entry *frame);

// How often the frame was entered, going by its first line.
uint64_t pk_sprof_estimate_entries(const struct pk_sprof_entry *frame, bool is_context);

#endif

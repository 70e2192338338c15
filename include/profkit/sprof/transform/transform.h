// Changes to a merged profile, in the order in which they are made. Each leaves a normalized
// profile. Memory: up to a second copy of the frames.
#ifndef PROFKIT_SPROF_TRANSFORM_TRANSFORM_H
#define PROFKIT_SPROF_TRANSFORM_TRANSFORM_H

#include "profkit/pgo/names.h"
#include "profkit/sprof/summary.h"

enum pk_sprof_layout { PK_SPROF_KEEP_LAYOUT, PK_SPROF_NEST, PK_SPROF_FLATTEN };

struct pk_sprof_transforms {
  bool merge_cold_contexts, trim_cold_contexts;
  unsigned cold_context_depth;
  const struct pk_sprof_summary_options *summary;

  int layout;
  bool keeps_base_profiles; // nesting also adds each context to its function's own frame

  struct pk_name_filter_options names;
  uint64_t top; // 0 for all
  bool drop_call_targets;

  bool is_strict; // a transform that cannot apply to the profile is an error
  unsigned threads;
};

// Refuses options that make no sense, before any work is done.
struct pk_error *pk_sprof_check_transforms(const struct pk_sprof_transforms *transforms);
struct pk_error *pk_sprof_transform(struct pk_sprof *profile,
                                    const struct pk_sprof_transforms *transforms);

#endif

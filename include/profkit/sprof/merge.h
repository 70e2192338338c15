// Adds up profiles. They are read in parallel and folded in one at a time, in order, so memory is
// the result and one input per thread.
#ifndef PROFKIT_SPROF_MERGE_H
#define PROFKIT_SPROF_MERGE_H

#include "profkit/sprof/inputs.h"
#include "profkit/sprof/profile.h"

struct pk_sprof_merge_options {
  unsigned threads;
  bool recover;
};

// `profile` starts empty but for its names.
struct pk_error *pk_sprof_merge(const struct pk_sprof_inputs *inputs,
                                const struct pk_sprof_merge_options *options,
                                struct pk_sprof *profile);

#endif

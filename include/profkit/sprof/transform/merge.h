// Adds up profiles. They are read in parallel and folded in one at a time, in order, so memory is
// the result and one input per thread.
#ifndef PROFKIT_SPROF_TRANSFORM_MERGE_H
#define PROFKIT_SPROF_TRANSFORM_MERGE_H

#include "profkit/pgo/inputs.h"
#include "profkit/sprof/format/read.h"

// Which of two frames with different checksums stays.
enum pk_sprof_mismatch_rule {
  PK_SPROF_KEEP_FIRST,
  PK_SPROF_KEEP_HOTTEST,
  PK_SPROF_REFUSE_MISMATCH,
  PK_SPROF_KEEP_FIRST_IF_FEW, // fails if that leaves out more than a tenth of the samples
};

struct pk_sprof_merge_options {
  struct pk_sprof_read_options read;
  int failure_mode, mismatch_rule;
  bool normalize; // scales each input to the largest one's total, before its weight
  bool drop_symbol_lists;
  bool is_strict;         // an option that cannot apply to the inputs is an error
  bool skips_other_kinds; // files from folders that are no profiles are left out
  const char *remapping_file, *symbol_list_file; // null or empty for none
  unsigned threads;
};

// `profile` starts empty but for its names. What is left out is recorded in `inputs`.
struct pk_error *pk_sprof_merge(struct pk_merge_inputs *inputs,
                                const struct pk_sprof_merge_options *options,
                                struct pk_sprof *profile);

// Gives the share of the merge's samples that mismatches left out, if any, as a warning or, if the
// rule does not allow that share, as an error.
struct pk_error *pk_sprof_judge_mismatches(const struct pk_sprof *profile, uint64_t samples,
                                           int rule);

#endif

// Samples on their way from a reader to the collector. A reader fills a batch on any thread, with
// addresses of the file, and the batch checks them against the code. All zeros is empty.
// Memory: the samples of about a megabyte of input.
#ifndef PROFKIT_LIB_PROFGEN_INPUT_BATCH_H
#define PROFKIT_LIB_PROFGEN_INPUT_BATCH_H

#include "../context/unwinder.h"

enum pk_sample_kind {
  PK_NO_SAMPLES,
  PK_TIMER_SAMPLES,
  PK_BRANCH_SAMPLES,
  PK_STACK_SAMPLES, // with branches too
};

struct pk_sample_statistics {
  uint64_t samples, used; // all, and those that touch the binary
  uint64_t branchless;    // those that should have branches and have none
  uint64_t external_leaves;
  // The branches or timer samples that lie in the binary's code, and those of them that cannot have
  // come from its instructions.
  uint64_t checked, misfits;
};

struct pk_batched_sample {
  size_t caller_count, branch_count;
  uint64_t repeats;
};

struct pk_sample_batch {
  PK_VECTOR(struct pk_batched_sample) samples;
  struct pk_u64_vector callers;
  PK_VECTOR(struct pk_taken_branch) branches;
  PK_VECTOR(struct pk_keyed) hits;  // timer samples: an address and how often
  struct pk_u64_vector bad_returns; // the return addresses that follow no call
  struct pk_sample_statistics statistics;

  // The sample that is being read.
  struct pk_u64_vector new_frames;                // innermost first
  PK_VECTOR(struct pk_taken_branch) new_branches; // newest first
};

void pk_sample_batch_clear(struct pk_sample_batch *batch);
void pk_sample_batch_cleanup(struct pk_sample_batch *batch);

// Adds the sample that has been read, and makes way for the next. Of a timer sample, only the first
// frame counts.
void pk_sample_batch_add(struct pk_sample_batch *batch, const struct pk_code *code,
                         enum pk_sample_kind kind, uint64_t repeats);

#endif

// Adds up files. They are read in parallel and added one at a time, in order, so the result and the
// messages are the same for any number of threads. Memory: the sum, and one input per thread.
#ifndef PROFKIT_IPROF_MERGE_H
#define PROFKIT_IPROF_MERGE_H

#include "profkit/iprof/sum.h"
#include "profkit/pgo/inputs.h"

struct pk_iprof_merge_options {
  int failure_mode;
  bool recover;
  bool is_drop_in;     // else files from folders that are no profiles are left out
  bool stops_for_llvm; // an input that only LLVM reads ends the merge with its error
  unsigned threads;
};

// A bad input is left out whole, and that is recorded in `inputs`.
struct pk_error *pk_iprof_merge(struct pk_merge_inputs *inputs,
                                const struct pk_iprof_merge_options *options,
                                struct pk_iprof_sum *sum);

#endif

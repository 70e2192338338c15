// Makes a sample profile of one binary from recordings of it. Samples become counts of ranges and
// branches, by calling context if they have stacks, and those become counts of lines or probes.
// Memory: the binary's functions, its sampled code, and the distinct ranges and branches.
#ifndef PROFKIT_PROFGEN_GENERATOR_H
#define PROFKIT_PROFGEN_GENERATOR_H

#include "profkit/profgen/options.h"

// Starts as all zeros.
struct pk_profgen_outcome {
  struct pk_buffer report;  // the lines that `shows_density` and `shows_maps` ask for
  struct pk_buffer summary; // which kind of profile was made, and from what
  bool is_estimated;        // the samples had no branches
  unsigned gcc_version;     // of GCC's format, for the gcc that built the binary; 0 if none did
};

static inline void pk_profgen_outcome_cleanup(struct pk_profgen_outcome *outcome) {
  pk_buffer_cleanup(&outcome->report);
  pk_buffer_cleanup(&outcome->summary);
}

// Both fail if the recordings are of another binary, or the result would be empty.
// `profile` starts empty but for its names.
struct pk_error *pk_profgen_make_profile(const struct pk_profgen_options *options,
                                         struct pk_sprof *profile,
                                         struct pk_profgen_outcome *outcome);
struct pk_error *pk_profgen_write_unsymbolized(const struct pk_profgen_options *options,
                                               struct pk_output *output,
                                               struct pk_profgen_outcome *outcome);

#endif

// How alike two profiles are, as `llvm-profdata overlap --sample` reports it. The two profiles must
// be of one kind. Memory: a row per function, beside the profiles.
#ifndef PROFKIT_SPROF_REPORT_OVERLAP_H
#define PROFKIT_SPROF_REPORT_OVERLAP_H

#include "profkit/sprof/summary.h"
#include "profkit/support/io/output.h"

// A function of the test profile gets a row if it meets any of the first three conditions.
struct pk_sprof_overlap_options {
  uint64_t value_cutoff;      // its largest count is at least this
  uint64_t similarity_cutoff; // its similarity is below this many millionths
  const char *function;       // its key holds this text
  const struct pk_sprof_summary_options *summary;
  int format; // formats other than a table give only rows; the first is the whole program's
};

// The base profile comes first. The two share their names.
struct pk_error *pk_sprof_write_overlap(const struct pk_sprof profiles[2],
                                        const char *const paths[2],
                                        const struct pk_sprof_overlap_options *options,
                                        struct pk_output *output);

#endif

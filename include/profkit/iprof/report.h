// The reports of llvm-profdata on instrumentation profiles, and the way into the shared model.
#ifndef PROFKIT_IPROF_REPORT_H
#define PROFKIT_IPROF_REPORT_H

#include "profkit/iprof/profile.h"
#include "profkit/support/io/output.h"

struct pk_iprof_show_options {
  const char *function; // shows the records whose names hold this; may be null
  bool all_functions, counts, cs_records;
  bool values[PK_IPROF_KINDS];
  uint64_t value_cutoff, top;
  bool list_below_cutoff, covered, text, hot_functions;
  struct pk_threshold hot;
  bool detailed_summary, binary_ids, version, traces;
  struct pk_summary summary; // only its cutoffs, if the usual ones are not wanted
};

struct pk_error *pk_iprof_show(const struct pk_iprof *profile,
                               const struct pk_iprof_show_options *options,
                               struct pk_output *output);

struct pk_iprof_overlap_options {
  const char *function; // lists the records whose names hold this; may be null
  uint64_t value_cutoff;
  bool cs_records;
};

// The first profile is the base, and the second the test.
struct pk_error *pk_iprof_write_overlap(struct pk_iprof profiles[2], const char *const names[2],
                                        const struct pk_iprof_overlap_options *options,
                                        struct pk_output *output);

struct pk_profile;

// A function's cost is the sum of its counters, and its calls are its entry count where the profile
// has that.
struct pk_error *pk_iprof_add_to_profile(const struct pk_iprof *counts, struct pk_profile *profile);

#endif

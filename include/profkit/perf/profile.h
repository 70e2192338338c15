// A perf recording, or the text that `perf script` prints, in the shared model. Each event is a
// column, and a sample weighs its period. A stack whose outer frames are missing hangs below the
// root `[truncated]`. Memory: besides the profile, the addresses that were sampled.
#ifndef PROFKIT_PERF_PROFILE_H
#define PROFKIT_PERF_PROFILE_H

#include "profkit/model/profile.h"
#include "profkit/perf/binaries.h"
#include "profkit/perf/filter.h"

struct pk_perf_profile_options {
  const struct pk_perf_search *search; // not used for text
  struct pk_perf_filter *filter;
  bool shows_inlined;
  unsigned threads;
};

struct pk_error *pk_perf_add_to_profile(const struct pk_perf_recording *recording,
                                        const struct pk_perf_profile_options *options,
                                        struct pk_profile *profile);

bool pk_perf_recognize_script(struct pk_str head);
struct pk_error *pk_perf_add_script_to_profile(struct pk_input *input,
                                               const struct pk_perf_profile_options *options,
                                               struct pk_profile *profile);

#endif

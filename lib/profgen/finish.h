// The last steps for a profile of any kind. They work in place.
#ifndef PROFKIT_LIB_PROFGEN_FINISH_H
#define PROFKIT_LIB_PROFGEN_FINISH_H

#include "profkit/profgen/options.h"

// Drops the top-level frames whose total is below the threshold for cold.
struct pk_error *pk_trim_cold_functions(struct pk_sprof *profile,
                                        const struct pk_sprof_summary_options *options);

// Drops the frames of initializers, whose names stand for different code in each source file.
void pk_drop_ambiguous_frames(struct pk_sprof *profile);

// Warns if the hot functions have few samples for each line. `report` gets what the options ask
// for.
void pk_check_density(const struct pk_sprof *profile, const struct pk_profgen_options *options,
                      struct pk_buffer *report);

#endif

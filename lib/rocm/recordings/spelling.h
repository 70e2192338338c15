// How rows name a device: `2`, `Agent 2` or `GPU 0`.
#ifndef PROFKIT_LIB_ROCM_RECORDINGS_SPELLING_H
#define PROFKIT_LIB_ROCM_RECORDINGS_SPELLING_H

#include "recordings.h"

static inline bool pk_roc_equal_in_any_case(struct pk_str a, struct pk_str b) {
  return a.size == b.size && strncasecmp(a.data, b.data, a.size) == 0;
}

// Gives the word before the number, which is empty for a node's own number.
bool pk_roc_split_spelling(struct pk_str spelling, struct pk_str *type, uint64_t *number);

// The row of the recording's device table that the spelling means, or null.
const struct pk_roc_agent *pk_roc_find_agent(const struct pk_strpool *names,
                                             const struct pk_roc_recording *recording,
                                             struct pk_str spelling);

#endif

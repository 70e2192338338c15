// Fills the counters' tree with the samples that their ranges and branches stand for.
// Memory: the tree, and a few numbers for each probe.
#ifndef PROFKIT_LIB_PROFGEN_CONTEXT_FILL_H
#define PROFKIT_LIB_PROFGEN_CONTEXT_FILL_H

#include "counters.h"
#include "probes.h"

void pk_fill_line_contexts(struct pk_context_counters *counters);
void pk_fill_probe_contexts(struct pk_context_counters *counters,
                            const struct pk_pseudo_probes *probes);

// Without stacks, the tree is that of the inlined calls, and it becomes the profile.
void pk_fill_probe_profile(struct pk_context_counters *counters,
                           const struct pk_pseudo_probes *probes, struct pk_sprof *profile);

// Makes the profile from such a tree, whose totals do not yet include those of the inlinees.
void pk_write_flat_profile(struct pk_context_counters *counters, struct pk_sprof *profile);

#endif

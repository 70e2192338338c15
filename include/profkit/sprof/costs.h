#ifndef PROFKIT_SPROF_COSTS_H
#define PROFKIT_SPROF_COSTS_H

#include "profkit/model/costs.h"
#include "profkit/sprof/profile.h"

// Adds a stack for each context and chain of inlined calls, with demangled names. A frame's self
// cost is its total less those of its inlinees.
void pk_sprof_add_costs(const struct pk_sprof *profile, struct pk_costs *costs);

#endif

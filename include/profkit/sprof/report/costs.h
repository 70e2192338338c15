// A sample profile in the shared model. Its stacks are its contexts and its chains of inlined
// calls, and its call targets are callers whose cost is not known.
#ifndef PROFKIT_SPROF_REPORT_COSTS_H
#define PROFKIT_SPROF_REPORT_COSTS_H

#include "profkit/model/profile.h"
#include "profkit/sprof/profile.h"

struct pk_error *pk_sprof_add_to_profile(const struct pk_sprof *samples,
                                         struct pk_profile *profile);

#endif

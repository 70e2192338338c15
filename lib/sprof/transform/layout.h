// Conversions between contexts, inline trees and flat profiles.
#ifndef PROFKIT_LIB_SPROF_TRANSFORM_LAYOUT_H
#define PROFKIT_LIB_SPROF_TRANSFORM_LAYOUT_H

#include "profkit/sprof/transform/transform.h"

// For a context-sensitive profile.
struct pk_error *pk_sprof_nest(struct pk_sprof *profile, bool keeps_base_profiles);
struct pk_error *pk_sprof_flatten(struct pk_sprof *profile, unsigned threads);

#endif

// Any profile in a viewer's format.
#ifndef PROFKIT_PROFILE_EXPORTS_H
#define PROFKIT_PROFILE_EXPORTS_H

#include "profkit/export/formats.h"
#include "profkit/profile/profile.h"

// Writes pk_exports[format] to the common options' output. `piece_size` may be 0.
struct pk_error *pk_profile_export(struct pk_arguments paths,
                                   const struct pk_profile_options *options, int format,
                                   uint64_t piece_size);

#endif

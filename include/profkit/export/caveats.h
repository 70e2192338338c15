// The provenance of profiles that are shown together.
#ifndef PROFKIT_EXPORT_CAVEATS_H
#define PROFKIT_EXPORT_CAVEATS_H

#include "profkit/model/provenance.h"

// As pk_put_caveats. What holds for all is said once, and anything else after its profile's title.
void pk_put_joint_caveats(struct pk_buffer *out, const struct pk_provenance *sources, size_t count,
                          bool shows_stacks);

#endif

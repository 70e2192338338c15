// Labels for boxes that are too narrow for their names.
#ifndef PROFKIT_LIB_EXPORT_FLAME_LABELS_H
#define PROFKIT_LIB_EXPORT_FLAME_LABELS_H

#include "profkit/support/base/buffer.h"

// The function's own name, without scopes or arguments. If `sibling` has the same one, the word in
// which the two differ follows.
void pk_put_flame_label(struct pk_buffer *out, struct pk_str name, struct pk_str sibling);

// How many bytes at their start are equal.
size_t pk_common_length(struct pk_str a, struct pk_str b);

#endif

// Input that can be read only from start to end: pipes, and gzip data.
#ifndef PROFKIT_LIB_SUPPORT_STREAM_H
#define PROFKIT_LIB_SUPPORT_STREAM_H

#include "profkit/support/input.h"

bool pk_is_gzip(struct pk_str head);

// Appends all of the input's descriptor to the spool, unpacked if it is gzip data.
struct pk_error *pk_stream_copy(struct pk_input *input, struct pk_spool *spool);

#endif

// Input that can be read only from start to end: pipes, and compressed data.
#ifndef PROFKIT_LIB_SUPPORT_IO_STREAM_H
#define PROFKIT_LIB_SUPPORT_IO_STREAM_H

#include "profkit/support/io/input.h"

// Appends all of the input's descriptor to the spool, unpacked if it is compressed.
struct pk_error *pk_stream_copy(struct pk_input *input, struct pk_spool *spool);

#endif

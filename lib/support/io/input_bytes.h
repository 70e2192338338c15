// For code that replaces the bytes of an input.
#ifndef PROFKIT_LIB_SUPPORT_IO_INPUT_BYTES_H
#define PROFKIT_LIB_SUPPORT_IO_INPUT_BYTES_H

#include "profkit/support/io/input.h"

// Takes the spool.
void pk_input_switch_to_spool(struct pk_input *input, struct pk_spool **spool);
struct pk_error *pk_input_read_head(struct pk_input *input);

#endif

// Gives each of several runs the same standard input. A file is read again from where it stood, and
// a pipe through a copy.
#ifndef PROFKIT_LIB_RECORD_STANDARD_INPUT_H
#define PROFKIT_LIB_RECORD_STANDARD_INPUT_H

#include "profkit/support/base/error.h"

// Call this before each run. `folder` keeps what it has to remember, and the descriptor is for the
// caller to close.
struct pk_error *pk_repeat_standard_input(const char *folder, int *input);

#endif

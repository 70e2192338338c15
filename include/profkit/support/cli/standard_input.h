// Gives each of several runs of a program the same standard input.
#ifndef PROFKIT_SUPPORT_CLI_STANDARD_INPUT_H
#define PROFKIT_SUPPORT_CLI_STANDARD_INPUT_H

#include "profkit/support/base/error.h"

// Call this once. A pipe or socket that has something to say is replaced by a copy in `folder`.
struct pk_error *pk_make_input_repeatable(const char *folder);

// Then call this before each run. The descriptor is for the caller to close.
struct pk_error *pk_repeat_input(int *input);

#endif

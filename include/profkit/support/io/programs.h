// Finds programs as a shell does.
#ifndef PROFKIT_SUPPORT_IO_PROGRAMS_H
#define PROFKIT_SUPPORT_IO_PROGRAMS_H

#include "profkit/support/base/buffer.h"

// The file that a shell would run for this word, for the caller to free; null if there is none.
char *pk_find_program(const char *name);

// Finds the first program of that name that follows this one on PATH, so that two drop-ins cannot
// hand a call back and forth. `next` starts empty.
bool pk_find_next_on_path(const char *name, struct pk_buffer *next);

#endif

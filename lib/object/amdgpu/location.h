// Where a code object lies: a whole file, or the part of one that a ROCm URI names.
#ifndef PROFKIT_LIB_OBJECT_AMDGPU_LOCATION_H
#define PROFKIT_LIB_OBJECT_AMDGPU_LOCATION_H

#include "profkit/support/io/input.h"

// An input that holds a copy of the bytes.
struct pk_error *pk_code_location_read(const char *location, struct pk_input **input);

#endif

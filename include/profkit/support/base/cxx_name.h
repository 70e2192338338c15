// The parts of a demangled C++ name, such as `void ns::sort<int>(int*) const`.
#ifndef PROFKIT_SUPPORT_BASE_CXX_NAME_H
#define PROFKIT_SUPPORT_BASE_CXX_NAME_H

#include "profkit/support/base/str.h"

// The name without the (), <> or [] group that it ends with, if any.
struct pk_str pk_drop_last_group(struct pk_str name);

// Whether a shell pattern matches the name: whole, without its parameters, or then also without its
// return type or template arguments.
bool pk_cxx_name_matches(const char *pattern, const char *name);

#endif

// The parts of a demangled C++ name, such as `void ns::sort<int>(int*) const`.
#ifndef PROFKIT_SUPPORT_BASE_CXX_NAME_H
#define PROFKIT_SUPPORT_BASE_CXX_NAME_H

#include "profkit/support/base/buffer.h"

// The name without the (), <> or [] group that it ends with, if any.
struct pk_str pk_drop_last_group(struct pk_str name);

// Whether the name ends in a list of parameters, and perhaps qualifiers.
bool pk_cxx_name_has_parameters(struct pk_str name);

// Whether a shell pattern matches the name: whole, without its parameters, or then also without its
// return type or template arguments.
bool pk_cxx_name_matches(const char *pattern, const char *name);

enum pk_cxx_name_part { PK_CXX_PARAMETERS = 1, PK_CXX_TEMPLATE_ARGUMENTS = 2 };

// The name without its return type, and with only these of its other parts. Text that is no C++
// name stays as it is.
void pk_put_short_name(struct pk_buffer *out, struct pk_str name, unsigned kept_parts);

#endif

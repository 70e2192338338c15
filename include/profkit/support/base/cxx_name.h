// The parts of a demangled C++ name, such as `void ns::sort<int>(int*) const`.
#ifndef PROFKIT_SUPPORT_BASE_CXX_NAME_H
#define PROFKIT_SUPPORT_BASE_CXX_NAME_H

#include "profkit/support/base/buffer.h"

// The name without the (), <> or [] group that it ends with, if any.
struct pk_str pk_drop_last_group(struct pk_str name);

// Whether the name ends in a list of parameters, and perhaps qualifiers.
bool pk_cxx_name_has_parameters(struct pk_str name);

// The parts of a name that people type for it: the whole, that without its parameters, and then
// also without its return type or template arguments. Returns how many there are.
enum { PK_CXX_NAME_FORMS = 5 };
size_t pk_cxx_name_forms(struct pk_str name, struct pk_str forms[PK_CXX_NAME_FORMS]);

enum pk_cxx_name_part { PK_CXX_PARAMETERS = 1, PK_CXX_TEMPLATE_ARGUMENTS = 2 };

// The name without its return type, and with only these of its other parts. Text that is no C++
// name stays as it is.
void pk_put_short_name(struct pk_buffer *out, struct pk_str name, unsigned kept_parts);

// The name in at most `width` bytes, such as `ns::Tree<...>::find(Key con...)`. It loses its return
// type, then what is in its longest brackets, and then its outer scopes. The function's own name,
// and text that is no C++ name, stay whole even if they are longer.
void pk_put_fitted_name(struct pk_buffer *out, struct pk_str name, size_t width);

#endif

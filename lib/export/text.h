#ifndef PROFKIT_LIB_EXPORT_TEXT_H
#define PROFKIT_LIB_EXPORT_TEXT_H

#include "profkit/support/base/escape.h"

// For formats of lines, in which a name cannot be empty.
static inline void pk_put_on_one_line(struct pk_buffer *out, struct pk_str name) {
  pk_put_printable(out, pk_str_trim(name).size ? name : PK_STR("(unnamed)"), "");
}

#endif

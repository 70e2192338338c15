// Refuses the regular expressions that the C library would take too long to compile.
#ifndef PROFKIT_LIB_SUPPORT_PATTERN_LIMITS_H
#define PROFKIT_LIB_SUPPORT_PATTERN_LIMITS_H

#include "profkit/support/error.h"

// Leaves errors of syntax to regcomp.
struct pk_error *pk_pattern_check_limits(const char *text);

#endif

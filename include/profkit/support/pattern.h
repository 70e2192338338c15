// POSIX extended regular expressions, which match anywhere in a text.
#ifndef PROFKIT_SUPPORT_PATTERN_H
#define PROFKIT_SUPPORT_PATTERN_H

#include "profkit/support/error.h"

struct pk_pattern;

// With `is_literal`, no character is special.
struct pk_error *pk_pattern_new(const char *text, bool is_literal, struct pk_pattern **pattern);
void pk_pattern_free(struct pk_pattern *pattern);
bool pk_pattern_matches(const struct pk_pattern *pattern, const char *text);

#endif

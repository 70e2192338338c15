// Regular expressions, which match anywhere in a text. Any number of threads may use one at once.
#ifndef PROFKIT_SUPPORT_BASE_PATTERN_H
#define PROFKIT_SUPPORT_BASE_PATTERN_H

#include "profkit/support/base/error.h"

struct pk_pattern;

enum pk_pattern_syntax {
  PK_PATTERN_PERL,
  PK_PATTERN_LITERAL,
  PK_PATTERN_POSIX, // extended, for flags that LLVM's tools have too
};

struct pk_error *pk_pattern_new(const char *text, enum pk_pattern_syntax syntax,
                                struct pk_pattern **pattern);
void pk_pattern_free(struct pk_pattern *pattern);

// A match that PCRE2 gives up counts as none, as do all after it. So call pk_pattern_check, which
// accepts null, before using the results.
bool pk_pattern_matches(struct pk_pattern *pattern, const char *text);
struct pk_error *pk_pattern_check(const struct pk_pattern *pattern);

#endif

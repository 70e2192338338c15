#include "profkit/support/pattern.h"

#include "pattern_limits.h"

#include <regex.h>

struct pk_pattern {
  regex_t regex;
};

struct pk_error *pk_pattern_new(const char *text, bool is_literal, struct pk_pattern **result) {
  if (!is_literal)
    PK_TRY(pk_error_within(pk_pattern_check_limits(text), "'%.*s'", PK_EXCERPT(pk_str_of(text))));
  PK_AUTO(pk_buffer) source = {0};
  for (const char *at = text; *at; at++)
    pk_put_format(&source, "%s%c", is_literal && strchr("\\^$.[|()*+?{", *at) ? "\\" : "", *at);
  struct pk_pattern *pattern = PK_NEW(struct pk_pattern, 1);
  int status = regcomp(&pattern->regex, pk_buffer_str(&source).data, REG_EXTENDED | REG_NOSUB);
  if (status == 0) {
    *result = pattern;
    return NULL;
  }
  char cause[200];
  regerror(status, &pattern->regex, cause, sizeof cause);
  free(pattern);
  return pk_error_new("'%s' is not a regular expression: %s", text, cause);
}

void pk_pattern_free(struct pk_pattern *pattern) {
  if (pattern)
    regfree(&pattern->regex);
  free(pattern);
}

bool pk_pattern_matches(const struct pk_pattern *pattern, const char *text) {
  return regexec(&pattern->regex, text, 0, NULL, 0) == 0;
}

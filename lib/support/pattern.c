#include "profkit/support/pattern.h"

#include <regex.h>

// The C library compiles a group by recursion, and a repetition by copying what it repeats. Its
// time and memory grow at least with the square of the copies, and exponentially with some.
enum { DEPTH_LIMIT = 100, COPY_LIMIT = 2000, REPEATED_ANCHOR_LIMIT = 8 };

struct pk_pattern {
  regex_t regex;
};

struct part {
  uint64_t size, anchors;
};

// Returns the place of its closing bracket.
static const char *skip_class(const char *at) {
  at += 1 + (at[1] == '^');
  for (at += *at == ']'; *at && *at != ']'; at++) {
    const char *end = at[0] == '[' && at[1] && strchr(":.=", at[1])
                          ? strstr(at + 2, (char[]){at[1], ']', 0})
                          : NULL;
    at = end ? end + 1 : at;
  }
  return *at ? at : at - 1;
}

// How often `*`, `+`, `?` or `{MIN,MAX}` holds its operand once it is compiled.
static uint64_t count_copies(const char **at) {
  if (**at != '{')
    return **at == '+' ? 2 : 1;
  char *end;
  uint64_t least = strtoull(*at + 1, &end, 10), most = least;
  if (*end == ',')
    most = pk_is_digit(end[1]) ? strtoull(end + 1, &end, 10) : least + 1;
  *at = end - (*end != '}');
  return PK_MIN(PK_MAX(most, 1), RE_DUP_MAX);
}

static struct pk_error *check_limits(const char *text) {
  struct part groups[DEPTH_LIMIT + 1] = {0}, last = {0}, repeated = {0};
  size_t depth = 0;
  for (const char *at = text; *at; at++) {
    struct part added = {1, *at == '^' || *at == '$'};
    if (*at == '(') {
      if (depth == DEPTH_LIMIT)
        return pk_error_new("groups nest more than %d levels deep", DEPTH_LIMIT);
      groups[++depth] = added;
      continue;
    }
    if (strchr("*+?{", *at)) {
      uint64_t copies = count_copies(&at);
      added = (struct part){last.size * (copies - 1), last.anchors * (copies - 1)};
      repeated =
          (struct part){repeated.size + added.size, repeated.anchors + last.anchors * copies};
      last = (struct part){last.size + added.size, last.anchors + added.anchors};
    } else {
      if (*at == ')' && depth)
        added = groups[depth--];
      else if (*at == '[')
        at = skip_class(at);
      else if (*at == '\\' && pk_is_digit(at[1]) && at[1] != '0')
        return pk_error_new("back references are not part of extended regular expressions");
      else if (*at == '\\' && at[1])
        added.anchors = strchr("bB<>`'", *++at) != NULL;
      last = added;
    }
    groups[depth].size += added.size;
    groups[depth].anchors += added.anchors;
    if (repeated.size > COPY_LIMIT)
      return pk_error_new("its repetitions make it more than %d items longer", COPY_LIMIT);
    if (repeated.anchors > REPEATED_ANCHOR_LIMIT)
      return pk_error_new("it repeats anchors more than %d times", REPEATED_ANCHOR_LIMIT);
  }
  return NULL;
}

struct pk_error *pk_pattern_new(const char *text, bool is_literal, struct pk_pattern **result) {
  if (!is_literal)
    PK_TRY(pk_error_within(check_limits(text), "'%.*s'", PK_EXCERPT(pk_str_of(text))));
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

// PCRE2's JIT backtracks, which is the fastest way for nearly every pattern and name. Where it
// gives up, PCRE2's other matcher follows all ways to match side by side, in one pass over the
// name.
#include "profkit/support/base/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdatomic.h>

enum { BACKTRACKING_LIMIT = 1000000, WORKSPACE_SIZE = 4096 };

struct pk_pattern {
  pcre2_code *code;
  pcre2_code *one_pass_code; // anchored, and starting with `.*`; may be null
  pcre2_match_context *limits;
  char *text;
  atomic_int failure; // PCRE2's code for the first match that it gave up
};

static struct pk_error *describe(const char *text, const char *fault, int code) {
  if (code == PCRE2_ERROR_NOMEMORY || code == PCRE2_ERROR_HEAP_FAILED)
    pk_out_of_memory();
  PCRE2_UCHAR cause[200];
  pcre2_get_error_message(code, cause, sizeof cause);
  return pk_error_new("'%.*s' %s: %s", PK_EXCERPT(pk_str_of(text)), fault, cause);
}

// A line break in a name is a character like any other.
static pcre2_code *compile(const char *source, uint32_t options, int *failure) {
  PCRE2_SIZE offset;
  options |= options & PCRE2_LITERAL ? 0 : PCRE2_DOTALL | PCRE2_DOLLAR_ENDONLY;
  return pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED, options, failure, &offset, NULL);
}

// Gives PCRE2's code for a failure, or 0.
static int put_as_perl(struct pk_buffer *out, const char *posix) {
  PCRE2_UCHAR *converted = NULL;
  PCRE2_SIZE size;
  int failure = pcre2_pattern_convert((PCRE2_SPTR)posix, PCRE2_ZERO_TERMINATED,
                                      PCRE2_CONVERT_POSIX_EXTENDED, &converted, &size, NULL);
  if (failure)
    return failure;
  // It begins with a setting for line breaks, which could not stand inside a group.
  struct pk_str setting = PK_STR("(*NUL)"), text = pk_str_of((const char *)converted);
  pk_put_format(out, "%s", text.data + (pk_str_starts_with(text, setting) ? setting.size : 0));
  pcre2_converted_pattern_free(converted);
  return 0;
}

struct pk_error *pk_pattern_new(const char *text, enum pk_pattern_syntax syntax,
                                struct pk_pattern **result) {
  PK_AUTO(pk_buffer) converted = {0};
  int failure = syntax == PK_PATTERN_POSIX ? put_as_perl(&converted, text) : 0;
  const char *source = converted.data ? converted.data : text;
  pcre2_code *code =
      failure ? NULL : compile(source, syntax == PK_PATTERN_LITERAL ? PCRE2_LITERAL : 0, &failure);
  if (!code)
    return describe(text, "is not a regular expression", failure);
  pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);

  PK_AUTO(pk_buffer) one_pass = {0};
  pk_put_format(&one_pass, ".*(?:%s)", source);
  *result = PK_NEW(struct pk_pattern, 1);
  **result = (struct pk_pattern){
      .code = code,
      .one_pass_code = compile(one_pass.data, PCRE2_ANCHORED | PCRE2_NO_AUTO_POSSESS, &failure),
      .limits = pcre2_match_context_create(NULL),
      .text = pk_strdup(text),
  };
  if (!(*result)->limits)
    pk_out_of_memory();
  pcre2_set_match_limit((*result)->limits, BACKTRACKING_LIMIT);
  return NULL;
}

void pk_pattern_free(struct pk_pattern *pattern) {
  if (!pattern)
    return;
  pcre2_code_free(pattern->code);
  pcre2_code_free(pattern->one_pass_code);
  pcre2_match_context_free(pattern->limits);
  free(pattern->text);
  free(pattern);
}

static bool is_answer(int result) { return result >= 0 || result == PCRE2_ERROR_NOMATCH; }

bool pk_pattern_matches(struct pk_pattern *pattern, const char *text) {
  if (pattern->failure)
    return false;
  pcre2_match_data *match = pcre2_match_data_create(1, NULL);
  if (!match)
    pk_out_of_memory();
  PCRE2_SPTR subject = (PCRE2_SPTR)text;
  int first = pcre2_match(pattern->code, subject, strlen(text), 0, 0, match, pattern->limits);
  int result = first;
  if (!is_answer(first) && pattern->one_pass_code) {
    int workspace[WORKSPACE_SIZE];
    result = pcre2_dfa_match(pattern->one_pass_code, subject, strlen(text), 0, PCRE2_DFA_SHORTEST,
                             match, pattern->limits, workspace, WORKSPACE_SIZE);
  }
  pcre2_match_data_free(match);
  if (!is_answer(result))
    pattern->failure = first;
  return result >= 0;
}

struct pk_error *pk_pattern_check(const struct pk_pattern *pattern) {
  if (!pattern || !pattern->failure)
    return NULL;
  struct pk_error *error =
      describe(pattern->text, "takes too long to match one of the names", pattern->failure);
  error->hint = "write it without back references, and without a repetition inside another";
  return error;
}

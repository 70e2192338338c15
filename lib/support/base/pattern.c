#include "profkit/support/base/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdatomic.h>

struct pk_pattern {
  pcre2_code *code;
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

// Null if it fails, with PCRE2's code in `failure`.
static pcre2_code *compile(const char *text, enum pk_pattern_syntax syntax, int *failure) {
  PCRE2_UCHAR *converted = NULL;
  PCRE2_SIZE size;
  if (syntax == PK_PATTERN_POSIX &&
      (*failure = pcre2_pattern_convert((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED,
                                        PCRE2_CONVERT_POSIX_EXTENDED, &converted, &size, NULL)))
    return NULL;
  // A line break in a name is a character like any other.
  uint32_t options =
      syntax == PK_PATTERN_LITERAL ? PCRE2_LITERAL : PCRE2_DOTALL | PCRE2_DOLLAR_ENDONLY;
  pcre2_code *code = pcre2_compile(converted ? converted : (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED,
                                   options, failure, &size, NULL);
  pcre2_converted_pattern_free(converted);
  return code;
}

struct pk_error *pk_pattern_new(const char *text, enum pk_pattern_syntax syntax,
                                struct pk_pattern **result) {
  int failure;
  pcre2_code *code = compile(text, syntax, &failure);
  if (!code)
    return describe(text, "is not a regular expression", failure);
  pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
  *result = PK_NEW(struct pk_pattern, 1);
  **result = (struct pk_pattern){.code = code, .text = pk_strdup(text)};
  return NULL;
}

void pk_pattern_free(struct pk_pattern *pattern) {
  if (!pattern)
    return;
  pcre2_code_free(pattern->code);
  free(pattern->text);
  free(pattern);
}

bool pk_pattern_matches(struct pk_pattern *pattern, const char *text) {
  if (pattern->failure)
    return false;
  pcre2_match_data *match = pcre2_match_data_create(1, NULL);
  if (!match)
    pk_out_of_memory();
  PCRE2_SPTR subject = (PCRE2_SPTR)text;
  int result = pcre2_match(pattern->code, subject, PCRE2_ZERO_TERMINATED, 0, 0, match, NULL);
  // A repeated group outgrows the JIT's small stack on a long name. The interpreter uses the heap.
  if (result == PCRE2_ERROR_JIT_STACKLIMIT)
    result =
        pcre2_match(pattern->code, subject, PCRE2_ZERO_TERMINATED, 0, PCRE2_NO_JIT, match, NULL);
  pcre2_match_data_free(match);
  if (result < 0 && result != PCRE2_ERROR_NOMATCH)
    pattern->failure = result;
  return result >= 0;
}

struct pk_error *pk_pattern_check(const struct pk_pattern *pattern) {
  if (!pattern || !pattern->failure)
    return NULL;
  struct pk_error *error =
      describe(pattern->text, "takes too long to match one of the names", pattern->failure);
  error->hint = "write it without a repetition inside a repetition, such as (a+)*";
  return error;
}

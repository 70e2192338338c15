// Each function takes the place of its token, and gives that of the next byte, or null.
#include "json_plain.h"

#include "profkit/support/codec/json_cursor.h"

static inline const char *skip_space(const char *at) {
  while (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t')
    at++;
  return at;
}

static inline const char *parse_string(const char *at, struct pk_str *text) {
  const char *begin = ++at;
  for (unsigned first = 16; first == 16; at += first) {
    pk_json_bytes bytes = pk_json_load(at);
    first = pk_json_first((pk_json_bytes)((bytes == '"') | (bytes == '\\') | (bytes < ' ')));
  }
  *text = pk_str_between(begin, at);
  return *at == '"' ? at + 1 : NULL;
}

static inline const char *skip_digits(const char *at) {
  if (!pk_is_digit(*at))
    return NULL;
  while (pk_is_digit(*at))
    at++;
  return at;
}

static inline const char *skip_number(const char *at) {
  at += *at == '-';
  at = *at == '0' ? at + 1 : skip_digits(at);
  return at && *at == '.' ? skip_digits(at + 1) : at;
}

static const char *skip_literal(const char *at) {
  const char *word = *at == 't' ? "true" : *at == 'f' ? "false" : "null";
  return strncmp(at, word, strlen(word)) == 0 ? at + strlen(word) : NULL;
}

static const char *parse_members(const char *at, struct pk_json_plain *plain, bool has_keys);

static inline const char *parse_value(const char *at, struct pk_json_plain *plain,
                                      struct pk_str key) {
  if (plain->count == PK_JSON_PLAIN_LIMIT)
    return NULL;
  uint32_t index = plain->count++;
  struct pk_json *value = &plain->values[index];
  *value = (struct pk_json){.key = key, .text = {at, 0}, .type = PK_JSON_STRING};
  if (*at == '"')
    return parse_string(at, &value->text);
  if (*at == '{' || *at == '[') {
    value->type = *at == '{' ? PK_JSON_OBJECT : PK_JSON_ARRAY;
    at = parse_members(at, plain, *at == '{');
    value->descendants = plain->count - index - 1;
    return at;
  }
  value->type = *at >= 'a' ? PK_JSON_LITERAL : PK_JSON_NUMBER;
  const char *end = *at >= 'a' ? skip_literal(at) : skip_number(at);
  value->text.size = end ? (size_t)(end - at) : 0;
  return end;
}

static const char *parse_members(const char *at, struct pk_json_plain *plain, bool has_keys) {
  char closing = pk_json_closing(*at);
  at = skip_space(at + 1);
  if (*at == closing)
    return at + 1;
  for (;; at = skip_space(at + 1)) {
    struct pk_str key = {at, 0};
    if (has_keys) {
      at = *at == '"' ? parse_string(at, &key) : NULL;
      if (!at || *skip_space(at) != ':')
        return NULL;
      at = skip_space(skip_space(at) + 1);
    }
    at = parse_value(at, plain, key);
    if (!at)
      return NULL;
    at = skip_space(at);
    if (*at != ',')
      return *at == closing ? at + 1 : NULL;
  }
}

const char *pk_json_parse_next_plain(const char *at, struct pk_json_plain *plain) {
  at = skip_space(at);
  if (*at != ',')
    return NULL;
  at = skip_space(at + 1);
  plain->count = 0;
  return *at == '{' ? parse_value(at, plain, (struct pk_str){at, 0}) : NULL;
}

// The pieces of a line of a text profile.
#ifndef PROFKIT_SPROF_FORMAT_TEXT_SYNTAX_H
#define PROFKIT_SPROF_FORMAT_TEXT_SYNTAX_H

#include "profkit/sprof/frame.h"
#include "profkit/support/base/number.h"

// LINE or LINE.DISCRIMINATOR, which some other byte must follow. Returns its end, or null.
static inline const char *pk_sprof_scan_location(const char *at, uint64_t *location) {
  uint64_t line, discriminator = 0;
  at = pk_scan_u64(at, &line);
  if (at && *at == '.')
    at = pk_scan_u64(at + 1, &discriminator);
  if (!at || line > PK_SPROF_MAX_LINE || discriminator > UINT32_MAX)
    return NULL;
  *location = pk_sprof_location((uint32_t)line, (uint32_t)discriminator);
  return at;
}

// The first ` @ ` of a context, or null.
static inline const char *pk_sprof_find_call_separator(struct pk_str text) {
  const char *end = pk_str_end(text);
  for (const char *at = text.data; (at = memchr(at, '@', (size_t)(end - at))); at++)
    if (at > text.data && at + 1 < end && at[-1] == ' ' && at[1] == ' ')
      return at - 1;
  return NULL;
}

// Removes `:LOCATION` from the end of a context's frame; without one, the location is 0. Fails for
// one that is malformed or out of range, which would otherwise become part of the name.
static inline bool pk_sprof_take_call_location(struct pk_str *text, uint64_t *location) {
  const char *end = pk_str_end(*text), *start = end;
  while (start > text->data && (pk_is_digit(start[-1]) || start[-1] == '.' || start[-1] == '-'))
    start--;
  *location = 0;
  if (start == text->data || start[-1] != ':' || start == end)
    return text->size;
  *text = pk_str_between(text->data, start - 1);
  return pk_sprof_scan_location(start, location) == end;
}

// Removes `:NUMBER` from the end of the text.
static inline bool pk_sprof_take_last_count(struct pk_str *text, uint64_t *count) {
  const char *end = pk_str_end(*text), *digits = end;
  while (digits > text->data && pk_is_digit(digits[-1]))
    digits--;
  if (digits == text->data || digits[-1] != ':')
    return false;
  *text = pk_str_between(text->data, digits - 1);
  return pk_parse_u64(pk_str_between(digits, end), count);
}

#endif

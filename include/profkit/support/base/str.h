// Borrowed byte strings, which need not end in a NUL.
#ifndef PROFKIT_SUPPORT_BASE_STR_H
#define PROFKIT_SUPPORT_BASE_STR_H

#include "profkit/support/base/memory.h"

struct pk_str {
  const char *data;
  size_t size;
};

#define PK_STR_INIT(literal) {"" literal, sizeof(literal) - 1}
#define PK_STR(literal) ((struct pk_str)PK_STR_INIT(literal))

// The arguments of a "%.*s" that quotes input in a message; long text is cut.
#define PK_EXCERPT(text) (int)PK_MIN((text).size, 500), (text).data

static inline struct pk_str pk_str_of(const char *text) {
  return (struct pk_str){text, strlen(text)};
}

static inline struct pk_str pk_str_between(const char *begin, const char *end) {
  return (struct pk_str){begin, (size_t)(end - begin)};
}

static inline const char *pk_str_end(struct pk_str text) { return text.data + text.size; }

static inline struct pk_str pk_str_skip(struct pk_str text, size_t count) {
  return (struct pk_str){text.data + count, text.size - count};
}

static inline bool pk_str_starts_with(struct pk_str text, struct pk_str prefix) {
  return text.size >= prefix.size && memcmp(text.data, prefix.data, prefix.size) == 0;
}

// Removes a suffix, in any letter case, and tells whether it was there.
static inline bool pk_str_drop_suffix(struct pk_str *text, const char *suffix) {
  size_t size = strlen(suffix);
  bool is_there = text->size >= size && strncasecmp(pk_str_end(*text) - size, suffix, size) == 0;
  text->size -= is_there ? size : 0;
  return is_there;
}

static inline bool pk_str_ends_with(struct pk_str text, const char *suffix) {
  return pk_str_drop_suffix(&text, suffix);
}

static inline bool pk_str_equal(struct pk_str a, struct pk_str b) {
  return a.size == b.size && pk_str_starts_with(a, b);
}

static inline bool pk_str_contains(struct pk_str text, struct pk_str part) {
  return memmem(text.data, text.size, part.data, part.size) != NULL;
}

// By unsigned bytes, a prefix first.
static inline int pk_str_compare(struct pk_str a, struct pk_str b) {
  int order = memcmp(a.data, b.data, PK_MIN(a.size, b.size));
  return order ? order : PK_COMPARE(a.size, b.size);
}

static inline bool pk_is_digit(char c) { return (unsigned char)(c - '0') < 10; }
static inline bool pk_is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

static inline struct pk_str pk_str_trim_end(struct pk_str text) {
  while (text.size && pk_is_blank(text.data[text.size - 1]))
    text.size--;
  return text;
}

static inline struct pk_str pk_str_trim(struct pk_str text) {
  while (text.size && pk_is_blank(text.data[0]))
    text = pk_str_skip(text, 1);
  return pk_str_trim_end(text);
}

// What follows the last slash.
static inline struct pk_str pk_str_base_name(struct pk_str path) {
  const char *slash = path.size ? memrchr(path.data, '/', path.size) : NULL;
  return slash ? pk_str_between(slash + 1, pk_str_end(path)) : path;
}

// Removes the text up to the first `separator`, and that too, from `rest` and returns it.
static inline struct pk_str pk_str_take_until(struct pk_str *rest, char separator) {
  const char *found = memchr(rest->data, separator, rest->size);
  struct pk_str taken = found ? pk_str_between(rest->data, found) : *rest;
  *rest = pk_str_skip(*rest, taken.size + (found != NULL));
  return taken;
}

// Removes the text up to the first blank, and the blanks after that, from `rest` and returns it.
static inline struct pk_str pk_str_take_word(struct pk_str *rest) {
  size_t size = 0;
  while (size < rest->size && !pk_is_blank(rest->data[size]))
    size++;
  struct pk_str word = {rest->data, size};
  *rest = pk_str_trim(pk_str_skip(*rest, size));
  return word;
}

#endif

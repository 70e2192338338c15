#include "paths.h"

#include <ctype.h>

static bool is_separator(char c) { return c == '/' || c == '\\'; }

static bool is_one_of(char c, const char *set) { return c && strchr(set, c); }

// The size of `/`, `C:\`, `\\` or `file:///` at the start of the text, or 0. `//host` is in a URL.
static size_t measure_root(struct pk_str text) {
  if (pk_str_starts_with(text, PK_STR("file:///")))
    return strlen("file:///");
  if (pk_str_starts_with(text, PK_STR("\\\\")))
    return 2;
  if (text.size > 2 && isalpha((unsigned char)text.data[0]) && text.data[1] == ':' &&
      is_separator(text.data[2]) && !pk_str_starts_with(pk_str_skip(text, 2), PK_STR("//")))
    return 3;
  return text.size > 1 && text.data[0] == '/' && !is_one_of(text.data[1], "/ *=");
}

// A path starts a word, or follows a compiler's flag such as `-I`. `</b>` has one part, and stays.
static bool may_start_path(struct pk_str text, size_t at) {
  return !at || is_one_of(text.data[at - 1], " \t([{<=,:;|^@\"'`") ||
         (at > 1 && text.data[at - 2] == '-' && isupper((unsigned char)text.data[at - 1]));
}

// What follows the root. A folder's name may have a space, if a later word goes on with the path.
static struct pk_str take_path(struct pk_str text, enum pk_text_kind kind) {
  if (kind == PK_TEXT_PATH)
    return text;
  size_t end = 0;
  for (size_t at = 0, spaces = 0; at < text.size && spaces < 2; at++) {
    char c = text.data[at];
    if (is_one_of(c, "\t()[]{}<>=,:;|\"'`") ||
        (c == ' ' && measure_root(pk_str_skip(text, at + 1))))
      break;
    spaces = is_separator(c) ? 0 : spaces + (c == ' ');
    end = spaces ? end : at + 1;
  }
  return (struct pk_str){text.data, end};
}

// Where the last parts start; 0 if the path has only one.
static size_t find_last_parts(struct pk_str path, unsigned parts) {
  size_t start = 0;
  for (size_t at = path.size ? path.size - 1 : 0; at && parts; at--)
    if (is_separator(path.data[at - 1]) && !is_separator(path.data[at])) {
      start = at;
      parts--;
    }
  return start;
}

void pk_put_without_folders(struct pk_buffer *out, struct pk_str text, enum pk_text_kind kind,
                            unsigned parts) {
  size_t copied = 0;
  bool may_have_path = memchr(text.data, '/', text.size) || memchr(text.data, '\\', text.size);
  for (size_t at = 0; may_have_path && at < text.size; at++) {
    size_t root = measure_root(pk_str_skip(text, at));
    if (!root || (kind == PK_TEXT_PATH ? at : !may_start_path(text, at)))
      continue;
    struct pk_str path = take_path(pk_str_skip(text, at + root), kind);
    size_t start = find_last_parts(path, parts);
    if (!start && kind == PK_TEXT_WORDS)
      continue;
    pk_put_str(out, pk_str_between(text.data + copied, text.data + at));
    pk_put(out, "…/");
    copied = at + root + start;
    at += root + path.size - 1;
  }
  pk_put_str(out, pk_str_skip(text, copied));
}

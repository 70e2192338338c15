#include "paths.h"

#include <ctype.h>

static bool is_separator(char c) { return c == '/' || c == '\\'; }

static bool is_one_of(char c, const char *set) { return c && strchr(set, c); }

// The size of the slashes, or of `C:\`, `\\` or `\/`, at the start of the text; or 0.
static size_t measure_root(struct pk_str text) {
  bool has_drive = text.size > 3 && isalpha((unsigned char)text.data[0]) && text.data[1] == ':';
  size_t start = has_drive ? 2 : 0, end = start;
  while (end < text.size && is_separator(text.data[end]))
    end++;
  bool is_escape = end == 1 && text.data[0] == '\\';
  return end == start || end == text.size || is_escape || is_one_of(text.data[end], " *=") ? 0
                                                                                           : end;
}

// What a server answers is named like a path, but is no place on a disk.
static bool is_web_address(struct pk_str before, struct pk_str rest) {
  static const char *const leads[] = {"http:", "https:",  "GET ",   "HEAD ",   "POST ",
                                      "PUT ",  "DELETE ", "PATCH ", "OPTIONS "};
  for (size_t i = 0; i < PK_COUNT(leads); i++)
    if (pk_str_ends_with(before, leads[i]))
      return true;
  return pk_str_starts_with(rest, PK_STR("/api/"));
}

// Any slash may, unless it goes on with a word or a relative path. A home folder always does.
static bool may_start_path(struct pk_str text, size_t at) {
  struct pk_str before = {text.data, at}, rest = pk_str_skip(text, at);
  if (pk_str_starts_with(rest, PK_STR("/home/")) || pk_str_starts_with(rest, PK_STR("/Users/")))
    return true;
  unsigned char last = at ? (unsigned char)text.data[at - 1] : ' ';
  bool follows_flag = at > 1 && text.data[at - 2] == '-' && isupper(last); // such as `-I`
  bool goes_on = isalnum(last) || last >= 0x80 || is_one_of((char)last, ")]}./\\");
  return (!goes_on || follows_flag) && !is_web_address(before, rest);
}

// What follows the root. A folder's name may have spaces and parentheses, if the path goes on.
static struct pk_str take_path(struct pk_str text) {
  size_t end = 0;
  for (size_t at = 0, spaces = 0; at < text.size && spaces < 3; at++) {
    char c = text.data[at];
    const char *close = c == '(' ? memchr(text.data + at, ')', PK_MIN(text.size - at, 256)) : NULL;
    if (close && close + 1 < pk_str_end(text) && is_separator(close[1])) {
      at = (size_t)(close - text.data);
      continue;
    }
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
    bool is_candidate =
        is_separator(text.data[at]) || (at + 1 < text.size && text.data[at + 1] == ':');
    bool is_whole = kind == PK_TEXT_PATH && !at;
    size_t root = is_candidate && (is_whole || may_start_path(text, at))
                      ? measure_root(pk_str_skip(text, at))
                      : 0;
    if (!root)
      continue;
    struct pk_str path = pk_str_skip(text, at + root);
    path = kind == PK_TEXT_PATH ? path : take_path(path);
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

#include "profkit/support/codec/json_cursor.h"

void pk_json_leave(struct pk_json_cursor *cursor) {
  struct pk_json_cursor own = *cursor; // a copy stays in registers
  for (size_t depth = 1; depth;) {
    pk_json_bytes bytes = pk_json_load(own.at), folded = bytes | 32;
    unsigned first = pk_json_first(
        (pk_json_bytes)((bytes == '"') | (folded == '{') | (folded == '}') | (bytes == 0)));
    own.at += first;
    if (first == sizeof bytes)
      continue;
    if (*own.at == '"') {
      pk_json_quoted(&own);
    } else if (!*own.at) {
      pk_json_fail(&own, "a closing bracket");
      break;
    } else {
      depth = (*own.at++ | 32) == '{' ? depth + 1 : depth - 1;
    }
  }
  *cursor = own;
}

// Removes `\uXXXX`, if that is next.
static bool take_code_unit(struct pk_str *text, uint64_t *unit) {
  bool is_next = text->size >= 6 && pk_str_starts_with(*text, PK_STR("\\u")) &&
                 pk_parse_hex((struct pk_str){text->data + 2, 4}, unit);
  *text = pk_str_skip(*text, is_next ? 6 : 0);
  return is_next;
}

static void put_utf8(struct pk_buffer *out, uint64_t code) {
  static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
  int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  pk_put_char(out, (char)(leads[following] | code >> 6 * following));
  while (following--)
    pk_put_char(out, (char)(0x80 | (code >> 6 * following & 0x3f)));
}

// Joins a pair of surrogates. One that is alone becomes the replacement character.
static uint64_t finish_code(struct pk_str *text, uint64_t unit) {
  if (unit < 0xd800 || unit > 0xdfff)
    return unit;
  struct pk_str rest = *text;
  uint64_t low;
  if (unit >= 0xdc00 || !take_code_unit(&rest, &low) || low < 0xdc00 || low > 0xdfff)
    return 0xfffd;
  *text = rest;
  return 0x10000 + ((unit - 0xd800) << 10) + (low - 0xdc00);
}

// A backslash that begins no escape stays, as in a Windows path that was written as it is.
struct pk_str pk_json_unescape(struct pk_str text, struct pk_buffer *room) {
  static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
  if (!memchr(text.data, '\\', text.size))
    return text;
  room->size = 0;
  while (text.size) {
    uint64_t unit;
    if (take_code_unit(&text, &unit)) {
      put_utf8(room, finish_code(&text, unit));
      continue;
    }
    bool may_escape = text.data[0] == '\\' && text.size > 1;
    const char *letter = may_escape ? memchr(letters, text.data[1], sizeof letters - 1) : NULL;
    pk_put_char(room, *(letter ? &meanings[letter - letters] : text.data));
    text = pk_str_skip(text, letter ? 2 : 1);
  }
  return pk_buffer_str(room);
}

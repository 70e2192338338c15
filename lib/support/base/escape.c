#include "profkit/support/base/escape.h"

#include "profkit/llvm/bridge.h"

#include <ctype.h>

// Removes the first character from `rest`. A byte that is not UTF-8 counts as one.
static struct pk_str take_character(struct pk_str *rest, bool *valid) {
  size_t size =
      (unsigned char)rest->data[0] < 0x80 ? 1 : pk_llvm_utf8_length(rest->data, rest->size);
  *valid = size > 0;
  struct pk_str character = {rest->data, *valid ? size : 1};
  *rest = pk_str_skip(*rest, character.size);
  return character;
}

bool pk_is_utf8(struct pk_str text) {
  bool valid = true;
  text = pk_str_skip(text, pk_count_printable_ascii(text));
  while (text.size && valid)
    take_character(&text, &valid);
  return valid;
}

struct pk_str pk_utf8_prefix(struct pk_str text, size_t size) {
  while (size && size < text.size && (text.data[size] & 0xc0) == 0x80)
    size--;
  return (struct pk_str){text.data, PK_MIN(size, text.size)};
}

void pk_put_dot_text(struct pk_buffer *out, struct pk_str text, unsigned style) {
  for (size_t i = 0; i < text.size; i++) {
    char c = text.data[i];
    bool starts_entity = c == '&' && i + 1 < text.size &&
                         (isalpha((unsigned char)text.data[i + 1]) || text.data[i + 1] == '#');
    if (starts_entity || (style & PK_DOT_ENTITIES && strchr("&<>", c))) {
      pk_put(out, c == '&' ? "&amp;" : c == '<' ? "&lt;" : "&gt;");
      continue;
    }
    if (strchr(style & PK_DOT_IN_RECORD ? "\"\\{|}" : "\"\\", c))
      pk_put_char(out, '\\');
    pk_put_char(out, c);
  }
}

// Copies the start of the text, as far as it needs no escapes, and returns the rest.
static struct pk_str put_plain_json(struct pk_buffer *out, struct pk_str text) {
  size_t size = pk_count_printable_ascii(text);
  for (const char *special = "\"\\"; *special && size; special++) {
    const char *found = memchr(text.data, *special, size);
    size = found ? (size_t)(found - text.data) : size;
  }
  if (!size)
    return text;
  pk_put_bytes(out, text.data, size);
  return pk_str_skip(text, size);
}

void pk_put_json_string(struct pk_buffer *out, struct pk_str text) {
  pk_put_char(out, '"');
  text = put_plain_json(out, text);
  while (text.size) {
    bool valid;
    struct pk_str character = take_character(&text, &valid);
    unsigned char first = (unsigned char)character.data[0];
    if (!valid)
      pk_put(out, "\\ufffd");
    else if (first == '"' || first == '\\')
      pk_put_format(out, "\\%c", first);
    else if (first < ' ' || first == 0x7f)
      pk_put_format(out, "\\u%04x", first);
    else if (first == 0xc2 && (unsigned char)character.data[1] < 0xa0)
      pk_put_format(out, "\\u%04x", (unsigned char)character.data[1]);
    else
      pk_put_str(out, character);
  }
  pk_put_char(out, '"');
}

static void put_csv(struct pk_buffer *out, const char *opening, struct pk_str text) {
  pk_put(out, opening);
  for (const char *quote; (quote = memchr(text.data, '"', text.size));) {
    pk_put_str(out, pk_str_between(text.data, quote));
    pk_put(out, "\"\"");
    text = pk_str_between(quote + 1, pk_str_end(text));
  }
  pk_put_str(out, text);
  pk_put_char(out, '"');
}

void pk_put_csv_field(struct pk_buffer *out, struct pk_str text) { put_csv(out, "\"", text); }

void pk_put_csv_text(struct pk_buffer *out, struct pk_str text) {
  bool is_formula = text.size && text.data[0] && strchr("=+-@\t\r", text.data[0]);
  put_csv(out, is_formula ? "\"'" : "\"", text);
}

// Adding 1 sets the top bit of DEL, and taking away a blank sets that of a control character.
size_t pk_count_printable_ascii(struct pk_str text) {
  const uint64_t ones = UINT64_C(0x0101010101010101);
  size_t count = 0;
  for (; count + 8 <= text.size; count += 8) {
    uint64_t word = pk_le64(text.data + count);
    if ((word | (word + ones) | (word - ' ' * ones)) & 0x80 * ones)
      break;
  }
  while (count < text.size && text.data[count] >= ' ' && text.data[count] <= '~')
    count++;
  return count;
}

void pk_put_printable(struct pk_buffer *out, struct pk_str text, const char *keep) {
  while (text.size) {
    size_t plain = pk_count_printable_ascii(text);
    pk_put_bytes(out, text.data, plain);
    text = pk_str_skip(text, plain);
    if (!text.size)
      return;

    bool valid;
    struct pk_str character = take_character(&text, &valid);
    unsigned char first = (unsigned char)character.data[0];
    bool is_c1_control = valid && first == 0xc2 && (unsigned char)character.data[1] < 0xa0;
    if (first < 0x80 ? first && strchr(keep, first) : valid && !is_c1_control)
      pk_put_str(out, character);
    else
      for (size_t i = 0; i < character.size; i++)
        pk_put_format(out, "\\x%02x", (unsigned char)character.data[i]);
  }
}

#include "flame_labels.h"

#include "profkit/support/base/cxx_name.h"
#include "profkit/support/base/escape.h"

#include <ctype.h>

enum { BYTES_BEFORE_DIFFERENCE = 10 };

size_t pk_common_length(struct pk_str a, struct pk_str b) {
  size_t length = 0;
  while (length < a.size && length < b.size && a.data[length] == b.data[length])
    length++;
  return length;
}

// The result lies in `text`.
static struct pk_str find_own_name(struct pk_buffer *text, struct pk_str name) {
  pk_put_short_name(text, name, 0);
  struct pk_str own = pk_buffer_str(text);
  for (const char *at; (at = memmem(own.data, own.size, "::", 2)) && at + 2 < pk_str_end(own);)
    own = pk_str_between(at + 2, pk_str_end(own));
  return own;
}

static bool is_in_word(char c) { return isalnum((unsigned char)c) || c == '_' || c & 0x80; }

// From the word at this place on. A scope says less than what it leads to.
static struct pk_str find_difference(struct pk_str name, size_t place) {
  while (place && is_in_word(name.data[place - 1]))
    place--;
  struct pk_str rest = pk_str_skip(name, place);
  if (pk_str_starts_with(rest, PK_STR("(anonymous namespace)::")))
    rest = pk_str_skip(rest, strlen("(anonymous namespace)::"));
  return rest;
}

void pk_put_flame_label(struct pk_buffer *out, struct pk_str name, struct pk_str sibling) {
  PK_AUTO(pk_buffer) text = {0};
  PK_AUTO(pk_buffer) sibling_text = {0};
  struct pk_str own = find_own_name(&text, name);
  if (!pk_str_equal(own, find_own_name(&sibling_text, sibling))) {
    pk_put_str(out, own);
    return;
  }
  pk_put_str(out, pk_utf8_prefix(own, BYTES_BEFORE_DIFFERENCE));
  pk_put(out, "…");
  pk_put_str(out, find_difference(name, pk_common_length(name, sibling)));
}

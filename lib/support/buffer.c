#include "profkit/support/buffer.h"

#include <stdio.h>

// `text` is in a buffer of at least PK_NUMBER_ROOM bytes.
static inline void put_padded(struct pk_buffer *out, struct pk_str text, int width) {
  enum { SHORT = 16 }; // moves of a fixed size need no call
  size_t columns = PK_MAX((size_t)abs(width), text.size);
  char *field = pk_buffer_reserve(out, columns + 2 * (size_t)SHORT);
  char *start = width < 0 ? field : field + columns - text.size;
  if (columns <= SHORT) {
    memset(field, ' ', SHORT);
    memcpy(start, text.data, SHORT);
    memset(start + text.size, ' ', SHORT);
  } else {
    memset(field, ' ', columns);
    pk_copy(start, text);
  }
  out->size += columns;
}

void pk_put_u64_padded(struct pk_buffer *out, uint64_t value, int width) {
  char text[PK_NUMBER_ROOM];
  put_padded(out, pk_str_between(text, pk_format_u64(text, value)), width);
}

void pk_put_fixed(struct pk_buffer *out, double value, int width, unsigned decimals) {
  char text[PK_FIXED_ROOM];
  put_padded(out, pk_str_between(text, pk_format_fixed(text, value, decimals)), width);
}

void pk_put_vformat(struct pk_buffer *out, const char *format, va_list arguments) {
  PK_AUTO_FREE char *text = NULL;
  int size = vasprintf(&text, format, arguments);
  if (size < 0)
    pk_out_of_memory();
  pk_put_bytes(out, text, (size_t)size + 1);
  out->size--;
}

void pk_put_format(struct pk_buffer *out, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  pk_put_vformat(out, format, arguments);
  va_end(arguments);
}

void pk_put_shortest(struct pk_buffer *out, double value) {
  size_t start = out->size;
  for (int digits = 15; digits <= 17; digits++) {
    out->size = start;
    pk_put_format(out, "%.*g", digits, value);
    if (strtod(out->data + start, NULL) == value)
      return;
  }
}

#include "profkit/support/base/buffer.h"

#include <math.h>
#include <stdio.h>

enum { SHORT_FIELD = 16 };

static void put_padded(struct pk_buffer *out, struct pk_str text, int width) {
  size_t padding = PK_MAX((size_t)abs(width), text.size) - text.size;
  pk_put_repeated(out, ' ', width < 0 ? 0 : padding);
  pk_put_str(out, text);
  pk_put_repeated(out, ' ', width < 0 ? padding : 0);
}

// The text is the last `size` bytes of a little-endian word. Moves of a fixed size need no call.
static inline void put_short_field(struct pk_buffer *out, uint64_t word, unsigned size, int width) {
  size_t columns = PK_MAX((unsigned)abs(width), size);
  char *field = pk_buffer_reserve(out, 2 * (size_t)SHORT_FIELD);
  char *start = width < 0 ? field : field + columns - size;
  out->size += columns;
  memset(field, ' ', SHORT_FIELD);
  pk_store_le64(start, word >> (64 - 8 * size));
  memset(start + size, ' ', 8);
}

void pk_put_u64_padded(struct pk_buffer *out, uint64_t value, int width) {
  if (value < 100000000 && abs(width) <= SHORT_FIELD) {
    uint64_t digits = pk_eight_digits((uint32_t)value);
    unsigned zeros = (unsigned)__builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    put_short_field(out, digits | PK_ASCII_ZEROS, 8 - zeros, width);
    return;
  }
  char text[PK_NUMBER_ROOM];
  put_padded(out, pk_str_between(text, pk_format_u64(text, value)), width);
}

void pk_put_fixed(struct pk_buffer *out, double value, int width, unsigned decimals) {
  if (decimals == 2 && !signbit(value) && value < 99999 && abs(width) <= SHORT_FIELD) {
    uint64_t digits = pk_eight_digits((uint32_t)pk_scale_and_round(value, 100));
    unsigned zeros = (unsigned)__builtin_ctzll(digits | UINT64_C(1) << 40) / 8;
    digits |= PK_ASCII_ZEROS;
    put_short_field(out, digits << 16 >> 24 | (uint64_t)'.' << 40 | digits >> 48 << 48, 9 - zeros,
                    width);
    return;
  }
  char text[PK_FIXED_ROOM];
  put_padded(out, pk_str_between(text, pk_format_fixed(text, value, decimals)), width);
}

void pk_put_vformat(struct pk_buffer *out, const char *format, va_list arguments) {
  // An argument may lie in `out`, so the text is put together apart from it.
  char short_text[256];
  PK_AUTO_FREE char *long_text = NULL;
  va_list copy;
  va_copy(copy, arguments);
  int size = vsnprintf(short_text, sizeof short_text, format, copy);
  va_end(copy);
  if (size < 0 || (size >= (int)sizeof short_text && vasprintf(&long_text, format, arguments) < 0))
    pk_out_of_memory();
  pk_put_bytes(out, long_text ? long_text : short_text, (size_t)size + 1);
  out->size--;
}

void pk_put_format(struct pk_buffer *out, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  pk_put_vformat(out, format, arguments);
  va_end(arguments);
}

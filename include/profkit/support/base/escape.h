// Names from the input, made to stay text where they are going.
#ifndef PROFKIT_SUPPORT_BASE_ESCAPE_H
#define PROFKIT_SUPPORT_BASE_ESCAPE_H

#include "profkit/support/base/buffer.h"

bool pk_is_utf8(struct pk_str text);

// At most `size` bytes of the text, ending between characters.
struct pk_str pk_utf8_prefix(struct pk_str text, size_t size);

// Printable text inside a quoted string of DOT.
enum {
  PK_DOT_ENTITIES = 1,
  PK_DOT_IN_RECORD = 2
}; // write &, < and > as entities; escape {, | and }
void pk_put_dot_text(struct pk_buffer *out, struct pk_str text, unsigned style);

// A JSON string with its quotes. A byte that is not UTF-8 becomes U+FFFD.
void pk_put_json_string(struct pk_buffer *out, struct pk_str text);

// A quoted RFC 4180 field.
void pk_put_csv_field(struct pk_buffer *out, struct pk_str text);

// The same in a report: text that a spreadsheet would run gains an apostrophe.
void pk_put_csv_text(struct pk_buffer *out, struct pk_str text);

// For people: control characters and bytes that are not UTF-8 become \xNN, except the ASCII
// controls listed in `keep`.
void pk_put_printable(struct pk_buffer *out, struct pk_str text, const char *keep);

// For formats that hold any character, but no other bytes.
static inline void pk_put_as_utf8(struct pk_buffer *out, struct pk_str text) {
  if (pk_is_utf8(text))
    pk_put_str(out, text);
  else
    pk_put_printable(out, text, "\t\n");
}

// How many bytes at the start of the text are printable ASCII.
size_t pk_count_printable_ascii(struct pk_str text);

#endif

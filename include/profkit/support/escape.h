// Names from the input, made to stay text where they are going.
#ifndef PROFKIT_SUPPORT_ESCAPE_H
#define PROFKIT_SUPPORT_ESCAPE_H

#include "profkit/support/buffer.h"

bool pk_is_utf8(struct pk_str text);

// A JSON string with its quotes. A byte that is not UTF-8 becomes U+FFFD.
void pk_put_json_string(struct pk_buffer *out, struct pk_str text);

// A quoted RFC 4180 field of a report: text that a spreadsheet would run gains an apostrophe.
void pk_put_csv_text(struct pk_buffer *out, struct pk_str text);

// For people: control characters and bytes that are not UTF-8 become \xNN, except the ASCII
// controls listed in `keep`.
void pk_put_printable(struct pk_buffer *out, struct pk_str text, const char *keep);

#endif

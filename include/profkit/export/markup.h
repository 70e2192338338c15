// Text from the input inside XML and HTML.
#ifndef PROFKIT_EXPORT_MARKUP_H
#define PROFKIT_EXPORT_MARKUP_H

#include "profkit/support/base/buffer.h"

// Both show control characters and bytes that are not UTF-8 as \xNN.

// The content of an element, or of an attribute in double quotes.
void pk_put_markup_text(struct pk_buffer *out, struct pk_str text);

// A JSON string that can neither end the script element around it nor open a comment there.
// The control characters in `kept` stay.
void pk_put_script_string(struct pk_buffer *out, struct pk_str text, const char *kept);

#endif

#include "profkit/export/markup.h"

#include "profkit/support/base/escape.h"

void pk_put_markup_text(struct pk_buffer *out, struct pk_str text) {
  static const struct {
    struct pk_str text, escaped;
  } escapes[] = {
      {PK_STR_INIT("&"), PK_STR_INIT("&amp;")},
      {PK_STR_INIT("<"), PK_STR_INIT("&lt;")},
      {PK_STR_INIT(">"), PK_STR_INIT("&gt;")},
      {PK_STR_INIT("\""), PK_STR_INIT("&quot;")},
      // U+FFFE and U+FFFF are valid UTF-8, but XML forbids them.
      {PK_STR_INIT("\xef\xbf\xbe"), PK_STR_INIT("\\xef\\xbf\\xbe")},
      {PK_STR_INIT("\xef\xbf\xbf"), PK_STR_INIT("\\xef\\xbf\\xbf")},
  };
  PK_AUTO(pk_buffer) printable = {0};
  pk_put_printable(&printable, text, "");
  for (struct pk_str rest = pk_buffer_str(&printable); rest.size;) {
    size_t i = 0;
    while (i < PK_COUNT(escapes) && !pk_str_starts_with(rest, escapes[i].text))
      i++;
    bool is_plain = i == PK_COUNT(escapes);
    pk_put_str(out, is_plain ? (struct pk_str){rest.data, 1} : escapes[i].escaped);
    rest = pk_str_skip(rest, is_plain ? 1 : escapes[i].text.size);
  }
}

void pk_put_script_string(struct pk_buffer *out, struct pk_str text, const char *kept) {
  PK_AUTO(pk_buffer) printable = {0};
  PK_AUTO(pk_buffer) json = {0};
  pk_put_printable(&printable, text, kept);
  pk_put_json_string(&json, pk_buffer_str(&printable));
  PK_FOR_EACH (c, json) {
    if (*c == '<')
      pk_put(out, "\\u003c");
    else
      pk_put_char(out, *c);
  }
}

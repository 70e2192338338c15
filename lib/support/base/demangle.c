#include "profkit/support/base/demangle.h"

#include "profkit/llvm/bridge.h"

enum { RUST_HASH_SIZE = sizeof "::h0123456789abcdef" - 1 };

static size_t decode_rust_escape(const char *text, char *character) {
  static const char *const escapes[] = {"@$SP$", "*$BP$", "&$RF$", "<$LT$",
                                        ">$GT$", "($LP$", ")$RP$", ",$C$"};
  for (size_t i = 0; i < PK_COUNT(escapes); i++) {
    *character = escapes[i][0];
    if (pk_str_starts_with(pk_str_of(text), pk_str_of(escapes[i] + 1)))
      return strlen(escapes[i] + 1);
  }
  char *end;
  unsigned long code = text[0] == '$' && text[1] == 'u' ? strtoul(text + 2, &end, 16) : 0;
  bool is_escape = code >= ' ' && code <= '~' && *end == '$';
  *character = is_escape ? (char)code : text[0];
  return is_escape ? (size_t)(end + 1 - text) : 1;
}

bool pk_tidy_rust_path(char *path) {
  size_t size = strlen(path);
  if (size <= RUST_HASH_SIZE || strncmp(path + size - RUST_HASH_SIZE, "::h", 3) != 0 ||
      strspn(path + size - 16, "0123456789abcdef") != 16)
    return false;
  path[size - RUST_HASH_SIZE] = 0;
  char *out = path;
  for (const char *at = path; *at;) {
    char character;
    if (at[0] == '_' && at[1] == '$' && (out == path || out[-1] == ':')) {
      at++;
    } else if (at[0] == '.' && at[1] == '.') {
      out = pk_copy(out, PK_STR("::"));
      at += 2;
    } else {
      at += decode_rust_escape(at, &character);
      *out++ = character;
    }
  }
  *out = 0;
  return true;
}

void pk_put_demangled(struct pk_buffer *out, struct pk_str symbol) {
  size_t start = out->size;
  pk_put_str(out, symbol);
  if (!symbol.size || !strchr("_?.", symbol.data[0]) || memchr(symbol.data, 0, symbol.size))
    return;
  // Outside Microsoft's scheme, an `@` starts a suffix such as `@@GLIBCXX_3.4` or `@plt`.
  const char *at = symbol.data[0] == '_' ? memchr(symbol.data, '@', symbol.size) : NULL;
  struct pk_str suffix = pk_str_between(at ? at : pk_str_end(symbol), pk_str_end(symbol));
  out->size -= suffix.size;
  pk_put_char(out, 0);
  PK_AUTO_FREE char *name = pk_llvm_demangle(out->data + start);
  pk_tidy_rust_path(name);
  out->size = start;
  pk_put(out, name);
  pk_put_str(out, suffix);
}

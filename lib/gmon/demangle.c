#include "profkit/gmon/demangle.h"

#include "profkit/llvm/bridge.h"

const char *const pk_demangling_names[] = {"auto", "gnu-v3", "rust", "dlang", "none", NULL};

// Rust's older symbols are C++ paths that end in a hash, with punctuation spelt out as in `$LT$`.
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

static bool tidy_rust_path(char *path) {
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

static char *demangle(const char *name, int style) {
  bool takes_rust = style == PK_DEMANGLE_AUTO || style == PK_DEMANGLE_RUST;
  if (name[0] != '_')
    return NULL;
  if (name[1] == 'R' || name[1] == 'D')
    return (name[1] == 'R' ? takes_rust : style == PK_DEMANGLE_AUTO || style == PK_DEMANGLE_D)
               ? pk_llvm_demangle(name)
               : NULL;
  char *text = pk_cxx_demangle(name);
  if (!text || (takes_rust && tidy_rust_path(text)) || style <= PK_DEMANGLE_CXX)
    return text;
  free(text);
  return NULL;
}

char *pk_gmon_display_name(const struct pk_object *program, const char *symbol, int style) {
  if (style == PK_DEMANGLE_NONE)
    return NULL;
  const char *name = pk_object_source_name(program, symbol);
  char *text = demangle(name, style);
  if (text || name == symbol)
    return text;
  size_t size = strlen(name) + 1;
  return memcpy(pk_alloc(size, 1), name, size);
}

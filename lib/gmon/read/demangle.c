#include "profkit/gmon/read/demangle.h"

#include "profkit/llvm/bridge.h"
#include "profkit/support/base/demangle.h"

const char *const pk_demangling_names[] = {"auto", "gnu-v3", "rust", "dlang", "none", NULL};

static char *demangle(const char *name, int style) {
  bool takes_rust = style == PK_DEMANGLE_AUTO || style == PK_DEMANGLE_RUST;
  if (name[0] != '_')
    return NULL;
  if (name[1] == 'R' || name[1] == 'D')
    return (name[1] == 'R' ? takes_rust : style == PK_DEMANGLE_AUTO || style == PK_DEMANGLE_D)
               ? pk_llvm_demangle(name)
               : NULL;
  char *text = pk_cxx_demangle(name);
  if (!text || (takes_rust && pk_tidy_rust_path(text)) || style <= PK_DEMANGLE_CXX)
    return text;
  free(text);
  return NULL;
}

char *pk_gmon_display_name(const struct pk_object *program, const char *symbol, int style) {
  if (style == PK_DEMANGLE_NONE)
    return NULL;
  const char *name = pk_object_source_name(program, symbol);
  if (style == PK_DEMANGLE_AS_PROFILES) {
    struct pk_buffer shown = {0};
    pk_put_demangled(&shown, pk_str_of(name));
    pk_put_char(&shown, 0);
    return shown.data;
  }
  char *text = demangle(name, style);
  return text || name == symbol ? text : pk_strdup(name);
}

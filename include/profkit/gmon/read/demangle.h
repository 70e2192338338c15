// Names as gprof shows them. LLVM's text for C++ differs from GNU's, so that comes from the C++
// runtime.
#ifndef PROFKIT_GMON_READ_DEMANGLE_H
#define PROFKIT_GMON_READ_DEMANGLE_H

#include "profkit/object/object.h"

enum pk_demangling {
  PK_DEMANGLE_AUTO,
  PK_DEMANGLE_CXX,
  PK_DEMANGLE_RUST,
  PK_DEMANGLE_D,
  PK_DEMANGLE_NONE,
  PK_DEMANGLE_AS_PROFILES // as support/base/demangle.h does; it is no option of gprof's
};
extern const char *const pk_demangling_names[];

// The symbol demangled, and without the underscore that the program's format adds. For the caller
// to free; null if the symbol is shown as it is.
char *pk_gmon_display_name(const struct pk_object *program, const char *symbol, int style);

#endif

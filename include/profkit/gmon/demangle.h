// Names as gprof shows them. LLVM's text for C++ differs from GNU's, so that comes from the C++
// runtime.
#ifndef PROFKIT_GMON_DEMANGLE_H
#define PROFKIT_GMON_DEMANGLE_H

#include "profkit/support/buffer.h"

enum pk_demangling {
  PK_DEMANGLE_AUTO,
  PK_DEMANGLE_CXX,
  PK_DEMANGLE_RUST,
  PK_DEMANGLE_D,
  PK_DEMANGLE_NONE
};
extern const char *const pk_demangling_names[];

// For the caller to free; null if the name is not mangled in that style.
char *pk_gmon_demangle(const char *name, int style);

#endif

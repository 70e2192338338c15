// The one demangler for names that people read. Only output that must match a reference tool's uses
// that tool's spelling instead.
#ifndef PROFKIT_SUPPORT_BASE_DEMANGLE_H
#define PROFKIT_SUPPORT_BASE_DEMANGLE_H

#include "profkit/support/base/buffer.h"

// Appends the name of a C++, Rust or D symbol, and any other text as it is.
void pk_put_demangled(struct pk_buffer *out, struct pk_str symbol);

// Rust's older symbols demangle as C++ paths that end in a hash, with punctuation spelt out as in
// `$LT$`. This rewrites such a path in place, and tells whether it was one.
bool pk_tidy_rust_path(char *path);

#endif

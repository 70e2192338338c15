// A mangled name refers back to its own parts, so a short one can stand for terabytes of text, and
// the demanglers neither stop nor limit their recursion. These measure a name beforehand.
#ifndef PROFKIT_LIB_LLVM_DEMANGLED_SIZE_H
#define PROFKIT_LIB_LLVM_DEMANGLED_SIZE_H

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace profkit {

constexpr unsigned MAX_NAME_DEPTH = 1000;

// Each gives the rough size of the text, or stops at some size above `limit`. There is no result
// for an invalid name, and a name that nests too deeply gets one of those two answers.
std::optional<size_t> measure_cxx_name(llvm::StringRef name, size_t limit);
std::optional<size_t> measure_rust_name(llvm::StringRef after_prefix, size_t limit);

} // namespace profkit

#endif

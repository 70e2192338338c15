#include "profkit/llvm/bridge.h"

#include "demangled_size.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/MemAlloc.h"

#include <cstring>
#include <cxxabi.h>
#include <string>

using namespace llvm;
using namespace profkit;

constexpr size_t MAX_MANGLED_SIZE = 32 << 10, MAX_EXPANSION = 1000;

// A back reference at most doubles the text. With few of them, a C++ name need not be measured; the
// larger number is for names that cannot be.
constexpr size_t FEW_REFERENCES = 8, MAX_UNMEASURED_REFERENCES = 16;

namespace {
struct References {
  size_t count = 0;
  bool has_parameter = false; // which may be a pack, and repeat its surroundings
};
} // namespace

// They look like S_, S1A_ and T0_.
static References find_references(StringRef name) {
  References found;
  for (size_t end = 0; (end = name.find('_', end + 1)) != StringRef::npos;) {
    size_t start = end;
    while (start && end - start < 4 &&
           (isDigit(name[start - 1]) || (name[start - 1] >= 'A' && name[start - 1] <= 'Z')))
      start--;
    const StringRef code = name.slice(start, end);
    found.has_parameter |= code.contains('T');
    found.count += code.contains('T') || code.contains('S');
  }
  return found;
}

static bool is_within_limits(StringRef name) {
  const StringRef body = name.ltrim("._");
  if (name.size() > MAX_MANGLED_SIZE || body.empty())
    return false;
  const size_t limit = MAX_EXPANSION * name.size();
  const bool is_short = name.size() <= MAX_NAME_DEPTH;
  if (body.front() == 'R')
    return measure_rust_name(body.drop_front(), limit).value_or(limit + 1) <= limit;
  // In Microsoft's scheme a digit is a reference.
  if (body.front() == '?' || (name.front() == '.' && body.front() != 'Z'))
    return is_short && size_t(count_if(name, isDigit)) <= MAX_UNMEASURED_REFERENCES;
  const References references = find_references(name);
  if (is_short && references.count <= FEW_REFERENCES && !references.has_parameter)
    return true;
  const std::optional<size_t> size = measure_cxx_name(name.ltrim('.'), limit);
  return size ? *size <= limit : is_short && references.count <= MAX_UNMEASURED_REFERENCES;
}

char *pk_llvm_demangle(const char *symbol) {
  const std::string text = is_within_limits(symbol) ? demangle(symbol) : symbol;
  return static_cast<char *>(memcpy(safe_malloc(text.size() + 1), text.c_str(), text.size() + 1));
}

char *pk_cxx_demangle(const char *symbol) {
  // The runtime would also take a name such as `f` for a type.
  const bool is_mangled = strncmp(symbol, "_Z", 2) == 0 || strncmp(symbol, "_GLOBAL_", 8) == 0;
  if (!is_mangled || !is_within_limits(symbol))
    return nullptr;
  constexpr int OUT_OF_MEMORY = -1;
  int status = 0;
  char *text = abi::__cxa_demangle(symbol, nullptr, nullptr, &status);
  if (status == OUT_OF_MEMORY)
    report_bad_alloc_error("demangling");
  return text;
}

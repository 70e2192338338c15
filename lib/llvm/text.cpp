#include "profkit/llvm/bridge.h"

#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/MD5.h"
#include "llvm/Support/MemAlloc.h"
#include "llvm/Support/Unicode.h"
#include "llvm/Support/YAMLParser.h"
#include "llvm/Support/YAMLTraits.h"

#include <cstring>
#include <string>

using namespace llvm;

static char *copy_for_c(const std::string &text) {
  return static_cast<char *>(memcpy(safe_malloc(text.size() + 1), text.c_str(), text.size() + 1));
}

uint64_t pk_llvm_md5(const char *data, size_t size) { return MD5Hash(StringRef(data, size)); }

size_t pk_llvm_utf8_length(const char *data, size_t size) {
  const auto *bytes = reinterpret_cast<const UTF8 *>(data);
  return isLegalUTF8Sequence(bytes, bytes + size) ? getNumBytesForUTF8(*bytes) : 0;
}

int pk_llvm_column_width(const char *data, size_t size) {
  return sys::unicode::columnWidthUTF8(StringRef(data, size));
}

char *pk_llvm_yaml_scalar(const char *data, size_t size) {
  const StringRef text(data, size);
  const yaml::QuotingType quoting = yaml::needsQuotes(text);
  // LLVM 14 leaves line breaks in single quotes, where they would be folded into spaces.
  if (quoting == yaml::QuotingType::Double || text.find_first_of("\r\n") != StringRef::npos)
    return copy_for_c('"' + yaml::escape(text, /*EscapePrintable=*/false) + '"');
  // LLVM leaves a comma bare, which ends the scalar in a flow collection.
  if (quoting == yaml::QuotingType::None && !text.contains(','))
    return copy_for_c(text.str());
  std::string quoted = "'";
  for (const char c : text)
    quoted.append(c == '\'' ? 2 : 1, c);
  return copy_for_c(quoted + "'");
}

// Steps through a name in Rust's v0 scheme, following its back references, and counts the bytes.
#include "demangled_size.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>

using llvm::StringRef;

namespace {

// What follows the letter that starts a path, a type or a generic argument. A capital is optional,
// and has a number after it.
//   p  any of the three    *  those up to an E    n  a number in base 62    c  one character
//   i  an identifier       k  a constant          a  a function's ABI       d  traits up to an E
StringRef parts_after(char letter) {
  static const char *const rules[] = {"CSi", "MSpp", "XSppp", "Ypp", "NcpSi", "Ip*",
                                      "Apk", "Sp",   "T*",    "RLp", "QLp",   "FGa*p",
                                      "Pp",  "DGdL", "Op",    "Ln",  "Kk"};
  for (const char *rule : rules)
    if (rule[0] == letter)
      return rule + 1;
  return {};
}

class Walker {
  StringRef name, rest;
  size_t limit, size = 0;
  unsigned depth = 0;

  bool skip(size_t count) {
    size += count;
    if (count > rest.size() || size > limit)
      return false;
    rest = rest.drop_front(count);
    return true;
  }

  bool take(char letter) { return !rest.empty() && rest.front() == letter && skip(1); }

  bool number(size_t *value = nullptr) {
    static const StringRef digits =
        "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    const StringRef text = rest.take_while(llvm::isAlnum);
    size_t sum = 0;
    for (const char digit : text)
      sum = std::min(sum * digits.size() + digits.find(digit), name.size());
    if (value)
      *value = sum + !text.empty();
    return skip(text.size()) && take('_');
  }

  bool identifier() {
    take('u');
    size_t length = 0;
    if (!take('0') && rest.consumeInteger(10, length))
      return false;
    take('_');
    return skip(length);
  }

  bool follow(bool (Walker::*rule)()) {
    size_t target = 0;
    if (!number(&target) || target >= name.size() - rest.size())
      return false;
    const StringRef after = std::exchange(rest, name.drop_front(target));
    const bool is_valid = descend(rule);
    rest = after;
    return is_valid;
  }

  bool descend(bool (Walker::*rule)()) {
    const bool is_valid = ++depth <= profkit::MAX_NAME_DEPTH && (this->*rule)();
    depth--;
    return is_valid;
  }

  bool constant() { return take('B') ? follow(&Walker::constant) : take('p') || number(); }

  bool traits() {
    while (!take('E')) {
      if (!descend(&Walker::item))
        return false;
      while (take('p'))
        if (!identifier() || !descend(&Walker::item))
          return false;
    }
    return true;
  }

  bool part(char kind) {
    switch (kind) {
    case 'p':
      return descend(&Walker::item);
    case '*':
      while (!take('E'))
        if (!descend(&Walker::item))
          return false;
      return true;
    case 'n':
      return number();
    case 'c':
      return skip(1);
    case 'i':
      return identifier();
    case 'k':
      return constant();
    case 'a':
      take('U');
      return !take('K') || take('C') || identifier();
    case 'd':
      return traits();
    default:
      return !take(kind == 'S' ? 's' : kind) || number();
    }
  }

  bool item() {
    if (take('B'))
      return follow(&Walker::item);
    const char letter = rest.empty() ? '\0' : rest.front();
    const StringRef parts = parts_after(letter);
    const bool is_basic_type = letter >= 'a' && letter <= 'z';
    return (is_basic_type || !parts.empty()) && skip(1) &&
           std::all_of(parts.begin(), parts.end(), [&](char kind) { return part(kind); });
  }

public:
  Walker(StringRef name, size_t limit) : name(name), rest(name), limit(limit) {}

  std::optional<size_t> measure() {
    return item() || size > limit ? std::optional(size) : std::nullopt;
  }
};

} // namespace

std::optional<size_t> profkit::measure_rust_name(StringRef after_prefix, size_t limit) {
  return Walker(after_prefix, limit).measure();
}

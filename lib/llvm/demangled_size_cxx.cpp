// Parses the name with LLVM's parser, and walks the tree as its printer would.
#include "demangled_size.h"

#include "llvm/Demangle/ItaniumDemangle.h"
#include "llvm/Support/Allocator.h"

#include <algorithm>
#include <type_traits>

using namespace llvm::itanium_demangle;

namespace {

class NodeAllocator {
  // Not the default slab size: under ASan our copy of that template would replace libSupport's, and
  // poison memory that its uninstrumented code then uses.
  llvm::BumpPtrAllocatorImpl<llvm::MallocAllocator, 8192> memory;

public:
  void reset() { memory.Reset(); }
  template <typename T, typename... Arguments> T *makeNode(Arguments &&...arguments) {
    return new (memory.Allocate<T>()) T(std::forward<Arguments>(arguments)...);
  }
  void *allocateNodeArray(size_t count) {
    return static_cast<void *>(memory.Allocate<Node *>(count));
  }
};

// The rules that can recurse with every character or two count their depth.
class Parser : public AbstractManglingParser<Parser, NodeAllocator> {
  using Base = AbstractManglingParser;

  unsigned depth = 0;
  bool is_too_deep = false;

  template <typename Rule> Node *descend(Rule rule) {
    is_too_deep |= ++depth > profkit::MAX_NAME_DEPTH;
    Node *node = is_too_deep ? nullptr : rule();
    depth--;
    return node;
  }

public:
  using Base::Base;

  bool went_too_deep() const { return is_too_deep; }

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): the base class calls these.
  template <typename... Flags> Node *parseEncoding(Flags... flags) {
    return descend([&] { return Base::parseEncoding(flags...); });
  }
  Node *parseType() {
    return descend([&] { return Base::parseType(); });
  }
  Node *parseExpr() {
    return descend([&] { return Base::parseExpr(); });
  }
  Node *parseTemplateArg() {
    return descend([&] { return Base::parseTemplateArg(); });
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)
};

template <typename T, typename... Kinds>
constexpr bool is_one_of = (std::is_same_v<T, Kinds> || ...);

class Measurer {
public:
  explicit Measurer(size_t limit) : limit(limit) {}

  size_t measure(const Node *node) {
    if (!node)
      return 0;
    if (++steps > limit || depth == profkit::MAX_NAME_DEPTH) {
      steps = limit;
      return limit + 1;
    }
    size_t size = 0;
    depth++;
    node->visit([&](const auto *derived) { size = measure_parts(derived); });
    depth--;
    return std::min(size, limit) + 1;
  }

private:
  size_t measure_parts(const ForwardTemplateReference *node) { return measure(node->Ref); }

  // A pack prints one element at a time.
  size_t measure_parts(const ParameterPack *node) {
    size_t largest = 0;
    node->match([&](NodeArray elements) {
      for (size_t i = 0; i < elements.size() && largest <= limit; i++)
        largest = std::max(largest, measure(elements[i]));
      longest_pack = std::max(longest_pack, elements.size());
    });
    return largest;
  }

  template <typename T> size_t measure_parts(const T *node) {
    constexpr bool repeats = is_one_of<T, ParameterPackExpansion, FoldExpr, SizeofParamPackExpr>;
    const size_t outer_pack = repeats ? std::exchange(longest_pack, 1) : 0;
    size_t size = 0;
    node->match([&](auto... fields) { ((size += measure_field(fields)), ...); });
    return repeats ? size * std::exchange(longest_pack, outer_pack) : size;
  }

  size_t measure_field(NodeArray nodes) {
    size_t size = 0;
    for (size_t i = 0; i < nodes.size() && size <= limit; i++)
      size += measure(nodes[i]);
    return size;
  }

  template <typename T> size_t measure_field(T field) {
    if constexpr (std::is_convertible_v<T, const Node *>)
      return measure(field);
    else if constexpr (std::is_class_v<T>)
      return field.size();
    else
      return 0;
  }

  size_t limit, steps = 0, longest_pack = 1;
  unsigned depth = 0;
};

} // namespace

std::optional<size_t> profkit::measure_cxx_name(llvm::StringRef name, size_t limit) {
  Parser parser(name.begin(), name.end());
  const Node *root = parser.parse();
  if (parser.went_too_deep())
    return limit + 1;
  return root ? std::optional(Measurer(limit).measure(root)) : std::nullopt;
}

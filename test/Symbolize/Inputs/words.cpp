// Built twice, with and without FIRST, so that two units have the same templates.
#include <algorithm>
#include <stdexcept>
#include <vector>

namespace text {
struct Counter {
  virtual ~Counter() = default;
  __attribute__((noinline)) void add(int length) {
    if (length < 0)
      throw std::range_error("length");
    lengths.push_back(length);
  }
  std::vector<int> lengths; // NOLINT(misc-non-private-member-variables-in-classes)
};
} // namespace text

int longest(int count);

#ifdef FIRST
int main(int argc, char **) {
  struct Local {
    static __attribute__((noinline)) int twice(int value) { return 2 * longest(value); }
  };
  text::Counter counter;
  auto add = [&](int length) __attribute__((noinline)) { counter.add(length + argc); };
  try {
    add(Local::twice(argc));
  } catch (const std::exception &error) {
    counter.add(*error.what());
  }
  return counter.lengths.back();
}
#else
int longest(int count) {
  text::Counter counter;
  for (int i = 0; i < count; i++)
    counter.add(i * 7 % 5);
  std::sort(counter.lengths.begin(), counter.lengths.end(), [](int a, int b) { return a > b; });
  return counter.lengths[0];
}
#endif

// Templates that inline deeply, and a function of the C++ library.
#include <algorithm>
#include <set>
#include <vector>

__attribute__((noinline)) static unsigned work(unsigned state) {
  std::vector<unsigned> items(2000);
  std::generate(items.begin(), items.end(), [&] { return state = state * 1664525 + 1013904223; });
  std::sort(items.begin(), items.end());
  return *std::set<unsigned>(items.begin(), items.end()).rbegin();
}

int main() {
  unsigned state = 1;
  for (int round = 0; round < 500; round++)
    state += work(state);
  return state == 0;
}

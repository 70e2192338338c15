// Usage: workload MODE OPTIONS. Each of three threads makes the same known calls.
#include <thread>
#include <vector>
#include <xray/xray_interface.h>
#include <xray/xray_log_interface.h>

#define TRACED [[clang::xray_always_instrument, gnu::noinline]]

namespace work {

volatile int sink;

TRACED int fib(int n) {
  const int sum = n < 2 ? n : fib(n - 1) + fib(n - 2);
  sink = sum;
  return sum;
}

TRACED int leaf(int n) { return sink = n; }
TRACED int tail(int n) { [[clang::musttail]] return leaf(n + 1); }
[[clang::xray_log_args(1)]] TRACED void logged(long n) { sink = static_cast<int>(n); }

TRACED void run() {
  fib(10); // 177 calls
  for (int i = 0; i < 20; i++)
    tail(i);
  logged(4242);
  __xray_customevent("done", 4);
  sink = 0;
}

} // namespace work

int main(int, char **argv) {
  __xray_log_select_mode(argv[1]);
  __xray_log_init_mode(argv[1], argv[2]);
  __xray_patch();
  std::vector<std::thread> threads(3);
  for (std::thread &thread : threads)
    thread = std::thread(work::run);
  for (std::thread &thread : threads)
    thread.join();
  __xray_log_finalize();
  __xray_log_flushLog();
}

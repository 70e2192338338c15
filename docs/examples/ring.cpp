// Records its own calls in XRay's flight data recorder (FDR) mode.
#include <xray/xray_interface.h>
#include <xray/xray_log_interface.h>

static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

int main() {
  __xray_log_select_mode("xray-fdr");
  __xray_log_init_mode("xray-fdr", "func_duration_threshold_us=0:buffer_size=16384:buffer_max=100");
  __xray_patch();
  const int result = fibonacci(10);
  __xray_log_finalize();
  __xray_log_flushLog();
  return result != 55;
}

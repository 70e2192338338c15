// Alone in its file, so that the ROCprofiler plugin can link a definition of its own instead.
#include "profkit/llvm/bridge.h"
#include "profkit/support/base/diagnostics.h"

#include <stdio.h>
#include <unistd.h>

void pk_out_of_memory(void) {
  pk_llvm_remove_pending_files();
  fprintf(stderr, "%s: error: out of memory\n", pk_tool_name());
  _exit(pk_failure_status);
}

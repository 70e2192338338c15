// Alone in its file, so that the ROCprofiler plugin can link a definition of its own instead.
#include "profkit/support/base/caller.h"

void pk_out_of_memory(void) {
  const struct pk_caller *caller = pk_current_caller();
  if (caller->end_for_memory)
    caller->end_for_memory();
  abort();
}

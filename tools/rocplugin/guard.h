// Runs the library's code inside someone else's program, which must outlive whatever goes wrong.
#ifndef PROFKIT_TOOLS_ROCPLUGIN_GUARD_H
#define PROFKIT_TOOLS_ROCPLUGIN_GUARD_H

#include "profkit/support/base/error.h"

enum outcome { SUCCEEDED, FAILED, RAN_OUT_OF_MEMORY };

// A failure is printed if `reports` is set. When memory runs out the work is abandoned where it
// stands, so what it was changing may be half done.
enum outcome run_guarded(struct pk_error *(*work)(void *context), void *context, bool reports);

#endif

// A folder for a tool that runs other programs, which is removed however the tool ends.
#ifndef PROFKIT_SUPPORT_CLI_SCRATCH_H
#define PROFKIT_SUPPORT_CLI_SCRATCH_H

#include "profkit/support/base/error.h"

// Gives the folder's absolute path. Call this once, before any thread is started: the tool goes on
// in a child process, and the parent waits for it. That passes on a request to end, then also ends
// all that the tool has started, removes the folder, and exits as the tool did. Until then,
// orphans become the tool's children.
struct pk_error *pk_make_scratch_folder(struct pk_buffer *path);

#endif

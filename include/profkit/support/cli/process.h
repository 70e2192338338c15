// The part of a tool's `main` that concerns the whole process: its signals, its standard streams,
// its allocator and its exit status. Nothing else in the library touches those.
#ifndef PROFKIT_SUPPORT_CLI_PROCESS_H
#define PROFKIT_SUPPORT_CLI_PROCESS_H

#include "profkit/support/cli/console.h"

// Becomes the library's caller. Messages then go to standard error, an interrupt removes temporary
// files, and closed standard streams and a limit on file size are ordinary errors.
void pk_process_prepare(void);

// The exit status for any error: 1, unless a tool needs that for something else.
extern int pk_failure_status;

// Prints and frees the error, if any, and gives main's return value.
int pk_exit_status(struct pk_error *error);

#endif

// For the drop-in names in libexec/profkit, which hand their work to the tools in bin.
#ifndef PROFKIT_SUPPORT_DISPATCH_H
#define PROFKIT_SUPPORT_DISPATCH_H

#include "profkit/support/error.h"

// Becomes the tool, under this program's name and without the subcommand in argv[1]. It returns
// only on failure.
struct pk_error *pk_dispatch(const char *tool, char **argv);

// Becomes the first program of that name that follows this one on PATH, so that two drop-ins cannot
// hand a call back and forth. It returns only on failure.
struct pk_error *pk_dispatch_to_next_on_path(const char *name, char **argv);

#endif

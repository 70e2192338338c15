// For the drop-in names in libexec/profkit, which hand their work to other tools.
#ifndef PROFKIT_SUPPORT_CLI_DISPATCH_H
#define PROFKIT_SUPPORT_CLI_DISPATCH_H

#include "profkit/support/base/error.h"

typedef int pk_tool_main(int argc, char **argv);

// Runs the tool without the subcommand in argv[1], and gives its exit status.
static inline int pk_dispatch(pk_tool_main *tool, int argc, char **argv) {
  argv[1] = argv[0];
  return tool(argc - 1, argv + 1);
}

// Finds the first program of that name that follows this one on PATH, so that two drop-ins cannot
// hand a call back and forth. `next` starts empty.
bool pk_find_next_on_path(const char *name, struct pk_buffer *next);

#endif

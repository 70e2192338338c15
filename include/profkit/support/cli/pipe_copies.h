// For an option whose file is read once per input, such as the program of two logs. A pipe gives
// its bytes only once, so the option is made to name a copy in memory.
#ifndef PROFKIT_SUPPORT_CLI_PIPE_COPIES_H
#define PROFKIT_SUPPORT_CLI_PIPE_COPIES_H

#include "profkit/support/cli/options.h"

// All zeros is empty. The new paths work until the cleanup.
struct pk_pipe_copies {
  PK_VECTOR(int) descriptors;
  struct pk_arena paths;
};

void pk_pipe_copies_cleanup(struct pk_pipe_copies *copies);

// Does so for `path`, which is the end of the argument.
struct pk_error *pk_copy_pipe(struct pk_pipe_copies *copies, const char **argument,
                              const char *path);
// Does so for a path, which may be null, and for arguments of the form KEY=FILE.
struct pk_error *pk_copy_pipes(struct pk_pipe_copies *copies, const char **path,
                               struct pk_arguments *keyed_paths);

#endif

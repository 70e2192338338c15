// What the iprof tools do only as subcommands of the drop-in llvm-profdata.
#ifndef PROFKIT_IPROF_DROP_IN_H
#define PROFKIT_IPROF_DROP_IN_H

#include "profkit/support/cli/options.h"

// A tool's `main` returns this to have the whole call handed to LLVM's llvm-profdata.
enum { PK_IPROF_HAND_ON = -1 };

// Runs a tool, and gives that status if it sets `hands_on`, or else `exit_status` of its result.
static inline int pk_iprof_main(struct pk_error *(*run)(int argc, char **argv, bool *hands_on),
                                int argc, char **argv, int (*exit_status)(struct pk_error *error)) {
  bool hands_on = false;
  struct pk_error *error = run(argc, argv, &hands_on);
  if (!hands_on)
    return exit_status(error);
  pk_error_free(error);
  return PK_IPROF_HAND_ON;
}

// Finds the llvm-profdata that this program stands in for. False if there is none.
bool pk_find_llvm_profdata(struct pk_buffer *path);

// The indexed version that it writes, or 0 if that cannot be found out.
uint32_t pk_iprof_ask_llvm_for_version(void);

// Whether the tool runs as the drop-in, there is one to hand the call to, and that could read the
// files again, as it could not a pipe.
bool pk_iprof_can_hand_on(const struct pk_common_options *common, const struct pk_arguments *paths);

#endif

// Runs other programs, without a shell.
#ifndef PROFKIT_LIB_RECORD_LAUNCH_H
#define PROFKIT_LIB_RECORD_LAUNCH_H

#include "profkit/support/cli/options.h"

// All zeros runs nothing. It borrows its texts.
struct pk_launch {
  struct pk_arguments words;     // the first is a path
  struct pk_arguments variables; // each NAME=VALUE, in place of what the environment has
  void (*tend)(void *context);   // may be null; it is called every few milliseconds during the run
  void *context;
  bool blocks_profiling_timer;
};

void pk_launch_cleanup(struct pk_launch *launch);

#define PK_ADD_WORDS(arguments, ...)                                                               \
  do {                                                                                             \
    const char *pk_words_[] = {__VA_ARGS__};                                                       \
    PK_APPEND(arguments, pk_words_, PK_COUNT(pk_words_));                                          \
  } while (0)

// Descriptors for the three standard streams; -1 is /dev/null.
struct pk_streams {
  int input, output, errors;
};

// Waits for its end, and gives the status as waitpid does.
struct pk_error *pk_launch_run(const struct pk_launch *launch, struct pk_streams streams,
                               int *status);

// Gives what the program has left running two seconds to end. False if something still runs then.
bool pk_launch_wait_for_orphans(const struct pk_launch *launch);

// The same as pk_launch_run, without input. All that it prints goes to the file `path`.
struct pk_error *pk_launch_run_quietly(const struct pk_launch *launch, const char *path,
                                       int *status);

#endif

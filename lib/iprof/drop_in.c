#include "profkit/iprof/drop_in.h"

#include "profkit/iprof/read.h"
#include "profkit/support/cli/console.h"
#include "profkit/support/io/file.h"
#include "profkit/support/io/programs.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

// Under a name such as llvm-profdata-19 it stands in for that release.
bool pk_find_llvm_profdata(struct pk_buffer *path) {
  return pk_find_next_on_path(pk_tool_name(), path) || pk_find_next_on_path("llvm-profdata", path);
}

// Runs `merge` from one file in memory to another. Whether it worked shows in the result.
static void run_merge(char *program, int input, int output) {
  char *argv[] = {program, "merge", "/dev/stdin", "-o", "/dev/stdout", NULL};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child;
  if (posix_spawn(&child, program, &actions, NULL, argv, environ) == 0)
    waitpid(child, NULL, 0);
  posix_spawn_file_actions_destroy(&actions);
}

// Vendors number their releases differently, so it is asked to merge a profile.
uint32_t pk_iprof_ask_llvm_for_version(void) {
  static const char text[] = "function\n1\n1\n1\n";
  PK_AUTO(pk_buffer) program = {0};
  if (!pk_find_llvm_profdata(&program))
    return 0;
  int input = memfd_create("text", MFD_CLOEXEC), output = memfd_create("indexed", MFD_CLOEXEC);
  if (input >= 0 && output >= 0 && pwrite(input, text, sizeof text - 1, 0) > 0)
    run_merge(program.data, input, output);
  char head[16];
  bool has_answer = pread(output, head, sizeof head, 0) == sizeof head &&
                    pk_iprof_has_magic((struct pk_str){head, sizeof head});
  close(input);
  close(output);
  return has_answer ? pk_le32(head + 8) : 0;
}

bool pk_iprof_can_hand_on(const struct pk_common_options *common,
                          const struct pk_arguments *paths) {
  PK_AUTO(pk_buffer) program = {0};
  struct stat status;
  if (!common->is_drop_in)
    return false;
  PK_FOR_EACH (path, *paths)
    if (!pk_stat_or_stream(*path, STDIN_FILENO, &status) || !S_ISREG(status.st_mode))
      return false;
  return pk_find_llvm_profdata(&program);
}

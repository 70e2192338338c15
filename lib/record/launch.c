#include "launch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAUSE_US = 10000 };

void pk_launch_cleanup(struct pk_launch *launch) {
  free((void *)launch->words.data);
  free((void *)launch->variables.data);
}

static bool is_replaced(const struct pk_launch *launch, const char *variable) {
  PK_FOR_EACH (own, launch->variables)
    if (strncmp(*own, variable, strcspn(*own, "=") + 1) == 0)
      return true;
  return false;
}

// With the null that ends each list.
static struct pk_launch complete(const struct pk_launch *launch) {
  struct pk_launch whole = {0};
  PK_APPEND(whole.words, launch->words.data, launch->words.size);
  PK_PUSH(whole.words, NULL);
  for (char **variable = environ; *variable; variable++)
    if (!is_replaced(launch, *variable))
      PK_PUSH(whole.variables, *variable);
  PK_FOR_EACH (own, launch->variables)
    PK_PUSH(whole.variables, *own);
  PK_PUSH(whole.variables, NULL);
  return whole;
}

static void redirect(posix_spawn_file_actions_t *actions, int from, int to) {
  if (from < 0)
    posix_spawn_file_actions_addopen(actions, to, "/dev/null", O_RDWR, 0);
  else
    posix_spawn_file_actions_adddup2(actions, from, to);
}

static void tend(const struct pk_launch *launch) {
  if (launch->tend)
    launch->tend(launch->context);
}

static bool wait_for(const struct pk_launch *launch, pid_t child, int *status) {
  for (;; usleep(PAUSE_US)) {
    pid_t ended = (pid_t)TEMP_FAILURE_RETRY(waitpid(child, status, launch->tend ? WNOHANG : 0));
    tend(launch);
    if (ended)
      return ended > 0;
  }
}

bool pk_launch_wait_for_orphans(const struct pk_launch *launch) {
  for (unsigned pauses = 0; pauses < 2000000 / PAUSE_US;) {
    pid_t ended = waitpid(-1, NULL, WNOHANG);
    tend(launch);
    if (ended < 0)
      return true;
    if (!ended) {
      usleep(PAUSE_US);
      pauses++;
    }
  }
  return false;
}

struct pk_error *pk_launch_run(const struct pk_launch *launch, struct pk_streams streams,
                               int *status) {
  PK_AUTO(pk_launch) whole = complete(launch);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  redirect(&actions, streams.input, STDIN_FILENO);
  redirect(&actions, streams.output, STDOUT_FILENO);
  redirect(&actions, streams.errors, STDERR_FILENO);
  // The tools ignore this signal, and the program would inherit that.
  sigset_t restored;
  sigemptyset(&restored);
  sigaddset(&restored, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &restored);
  sigset_t blocked;
  sigemptyset(&blocked);
  if (launch->blocks_profiling_timer)
    sigaddset(&blocked, SIGPROF);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

  pid_t child;
  int cause = posix_spawn(&child, whole.words.data[0], &actions, &attributes,
                          (char **)whole.words.data, (char **)whole.variables.data);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  errno = cause;
  if (cause || !wait_for(launch, child, status))
    return pk_error_from_errno("cannot run %s", whole.words.data[0]);
  return NULL;
}

struct pk_error *pk_launch_run_quietly(const struct pk_launch *launch, const char *path,
                                       int *status) {
  int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  if (file < 0)
    return pk_error_from_errno("%s", path);
  struct pk_error *error = pk_launch_run(launch, (struct pk_streams){-1, file, file}, status);
  close(file);
  return error;
}

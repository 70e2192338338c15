// A library that is preloaded into every recorded process, since one that forks and ends by `_exit`
// leaves no other trace. It appends a line for each event: a letter, and the program's path.
#include "endings.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

typedef int exec_function(const char *path, char *const argv[], char *const envp[]);
typedef int spawn_function(pid_t *pid, const char *path,
                           const posix_spawn_file_actions_t *file_actions,
                           const posix_spawnattr_t *attrp, char *const argv[], char *const envp[]);

static char log_path[PATH_MAX], own_path[PATH_MAX];
// It is looked up at the start, since a child of vfork may not call dlsym.
static exec_function *next_execve;

// The log is opened each time, because a program may close descriptors that it does not know.
static void log_event(char event, const char *program) {
  int saved = errno;
  int file = open(log_path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (file >= 0) {
    const struct iovec parts[] = {{&event, 1}, {(char *)program, strlen(program)}, {"\n", 1}};
    (void)!writev(file, parts, 3);
    close(file);
  }
  errno = saved;
}

static void log_fork(void) { log_event(PK_PROCESS_FORKED, own_path); }

__attribute__((constructor)) static void log_start(void) {
  next_execve = dlsym(RTLD_NEXT, "execve");
  const char *path = getenv(PK_ENDINGS_VARIABLE);
  if (!path || readlink("/proc/self/exe", own_path, PATH_MAX - 1) <= 0)
    return;
  snprintf(log_path, sizeof log_path, "%s", path);
  log_event(PK_PROCESS_STARTED, own_path);
  pthread_atfork(NULL, NULL, log_fork);
}

// The folder of threads has two links and one for each. A thread that has just been joined stays in
// it for a moment.
static bool has_other_threads(void) {
  enum { TRIES = 20, PAUSE_US = 1000 };
  struct stat folder;
  for (int tries = 0; tries < TRIES; tries++, usleep(PAUSE_US))
    if (stat("/proc/self/task", &folder) != 0 || folder.st_nlink <= 3)
      return false;
  return true;
}

__attribute__((destructor)) static void log_exit(void) {
  log_event(PK_PROCESS_EXITED, own_path);
  if (has_other_threads())
    log_event(PK_PROCESS_LEFT_THREADS, own_path);
}

static void log_if_escaping(const char *program, char *const variables[]) {
  for (; variables && *variables; variables++)
    if (strncmp(*variables, PK_ENDINGS_VARIABLE "=", strlen(PK_ENDINGS_VARIABLE "=")) == 0)
      return;
  char path[PATH_MAX];
  log_event(PK_PROCESS_ESCAPED, strchr(program, '/') && realpath(program, path) ? path : program);
}

// These stand in for the C library's functions that take an environment.

int execve(const char *path, char *const argv[], char *const envp[]) {
  log_if_escaping(path, envp);
  // Another library's constructor may get here before this one's has run.
  if (!next_execve)
    next_execve = dlsym(RTLD_NEXT, "execve");
  return next_execve(path, argv, envp);
}

int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *file_actions,
                const posix_spawnattr_t *attrp, char *const argv[], char *const envp[]) {
  log_if_escaping(path, envp);
  spawn_function *next = dlsym(RTLD_NEXT, "posix_spawn");
  return next(pid, path, file_actions, attrp, argv, envp);
}

int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *file_actions,
                 const posix_spawnattr_t *attrp, char *const argv[], char *const envp[]) {
  log_if_escaping(file, envp);
  spawn_function *next = dlsym(RTLD_NEXT, "posix_spawnp");
  return next(pid, file, file_actions, attrp, argv, envp);
}

// A library that is preloaded into every recorded process, since one that forks and ends by `_exit`
// leaves no other trace. It appends a line for each event: a letter, and the program's path.
#include "endings.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char log_path[PATH_MAX], line[PATH_MAX + 2];
static size_t line_size;

// The log is opened each time, because a program may close descriptors that it does not know.
static void log_event(char event) {
  int saved = errno;
  int file = open(log_path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (file >= 0) {
    line[0] = event;
    (void)!write(file, line, line_size);
    close(file);
  }
  errno = saved;
}

static void log_fork(void) { log_event(PK_PROCESS_FORKED); }

__attribute__((constructor)) static void log_start(void) {
  const char *path = getenv(PK_ENDINGS_VARIABLE);
  ssize_t size = readlink("/proc/self/exe", line + 1, PATH_MAX);
  if (!path || size <= 0)
    return;
  snprintf(log_path, sizeof log_path, "%s", path);
  line[size + 1] = '\n';
  line_size = (size_t)size + 2;
  log_event(PK_PROCESS_STARTED);
  pthread_atfork(NULL, NULL, log_fork);
}

__attribute__((destructor)) static void log_exit(void) { log_event(PK_PROCESS_EXITED); }

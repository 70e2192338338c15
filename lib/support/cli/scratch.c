#include "profkit/support/cli/scratch.h"

#include "profkit/support/cli/status_line.h"
#include "profkit/support/io/folder.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

// A signal that is being ignored, as under nohup, stays so.
static sigset_t list_awaited_signals(void) {
  static const int requests[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM};
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  for (size_t i = 0; i < PK_COUNT(requests); i++) {
    struct sigaction action;
    if (sigaction(requests[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
      sigaddset(&awaited, requests[i]);
  }
  return awaited;
}

static int wait_for_tool(pid_t tool, const sigset_t *awaited) {
  for (;;) {
    int number = sigwaitinfo(awaited, NULL), status;
    if (number > 0 && number != SIGCHLD)
      kill(tool, number);
    for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
      if (ended == tool)
        return status;
  }
}

static void signal_children(int number) {
  FILE *list = fopen("/proc/thread-self/children", "re");
  if (!list)
    return;
  PK_AUTO_FREE char *word = NULL;
  for (size_t size = 0; getdelim(&word, &size, ' ', list) > 0;)
    kill((pid_t)strtol(word, NULL, 10), number);
  fclose(list);
}

// Orphans have become children of this process. They get a second to end by themselves.
static void end_descendants(void) {
  enum { PATIENT_ROUNDS = 100, ROUNDS = 300, ROUND_NS = 10000000 };
  for (int round = 0; round < ROUNDS; round++) {
    pid_t ended;
    while ((ended = waitpid(-1, NULL, WNOHANG)) > 0)
      ;
    if (ended < 0)
      return;
    signal_children(round < PATIENT_ROUNDS ? SIGTERM : SIGKILL);
    nanosleep(&(struct timespec){.tv_nsec = ROUND_NS}, NULL);
  }
}

static _Noreturn void supervise(pid_t tool, const char *folder, const sigset_t *awaited) {
  int status = wait_for_tool(tool, awaited);
  if (WIFSIGNALED(status))
    end_descendants();
  pk_folder_remove(folder);
  if (WIFSIGNALED(status)) {
    signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
    sigprocmask(SIG_UNBLOCK, awaited, NULL);
  }
  _exit(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE);
}

static struct pk_error *start_supervisor(char *folder, const sigset_t *awaited) {
  if (!mkdtemp(folder))
    return pk_error_from_errno("%s (set TMPDIR to use another folder)", folder);
  signal(SIGCHLD, SIG_DFL);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  pk_status_line_stop();
  pid_t tool = fork();
  if (tool > 0)
    supervise(tool, folder, awaited);
  if (tool == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pk_status_line_start();
    return NULL;
  }
  struct pk_error *error = pk_error_from_errno("cannot start a process");
  rmdir(folder);
  return error;
}

struct pk_error *pk_make_scratch_folder(struct pk_buffer *path) {
  PK_AUTO_FREE char *parent = realpath(pk_temporary_folder(), NULL);
  pk_put_format(path, "%s/profkit-XXXXXX", parent ? parent : pk_temporary_folder());
  sigset_t awaited = list_awaited_signals(), before;
  sigprocmask(SIG_BLOCK, &awaited, &before);
  struct pk_error *error = start_supervisor(path->data, &awaited);
  sigprocmask(SIG_SETMASK, &before, NULL);
  return error;
}

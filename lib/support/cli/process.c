#include "profkit/support/cli/process.h"

#include "bus_errors.h"
#include "profkit/llvm/bridge.h"
#include "profkit/support/cli/status_line.h"

#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

int pk_failure_status = 1;

// Else the next file to be opened would be read as standard input, or receive the warnings. Input
// and output are opened the wrong way round, so that using them still fails.
static void occupy_closed_streams(void) {
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
    if (fcntl(fd, F_GETFD) < 0)
      open("/dev/null", fd == STDOUT_FILENO ? O_RDONLY : O_WRONLY);
}

// malloc reserves 64 MB of addresses for each thread's arena, which counts against `ulimit -v`
// although it is not in use. This keeps the arenas to a quarter of that limit.
static void limit_arenas(void) {
  enum { ARENA_SIZE = 64 << 20 };
  struct rlimit limit;
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
    return;
  rlim_t arenas = PK_MAX(limit.rlim_cur / 4 / ARENA_SIZE, 1);
  mallopt(M_ARENA_MAX, (int)PK_MIN(arenas, INT_MAX));
}

static void end_for_memory(void) {
  pk_llvm_remove_pending_files();
  fprintf(stderr, "%s: error: out of memory\n", pk_tool_name());
  _exit(pk_failure_status);
}

void pk_process_prepare(void) {
  static struct pk_caller tool = {
      .show_message = pk_status_line_show_message,
      .yield_screen = pk_status_line_yield_screen,
      .watch_temporary = pk_llvm_remove_on_signal,
      .watch_mapping = pk_mapping_watch,
      .forget_mapping = pk_mapping_forget,
      .end_for_memory = end_for_memory,
  };
  occupy_closed_streams();
  limit_arenas();
  tool.show_progress = pk_has_terminal() ? pk_status_line_show_progress : NULL;
  pk_status_line_start();
  pk_set_caller(&tool);
  signal(SIGXFSZ, SIG_IGN);
  pk_llvm_on_out_of_memory(end_for_memory);
}

int pk_exit_status(struct pk_error *error) {
  static const struct pk_caller console = {pk_status_line_show_message,
                                           .end_for_memory = end_for_memory};
  if (!error)
    return 0;
  PK_AUTO(pk_caller_scope) scope = {pk_set_caller(&console)};
  if (error->is_verbatim)
    pk_notify("%s: %s", pk_tool_name(), error->message.data);
  else
    pk_status_line_show_message(NULL, PK_SEVERITY_ERROR, pk_buffer_str(&error->message));
  if (error->cause.size)
    pk_notify("%s", error->cause.data);
  if (error->hint)
    pk_note("%s", error->hint);
  pk_error_free(error);
  return pk_failure_status;
}

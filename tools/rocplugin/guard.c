#include "guard.h"

#include "profkit/rocm/plugin/recorder.h"
#include "profkit/support/cli/console.h"

#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>

static _Thread_local jmp_buf *escape;

// Takes the place of the library's, which exits.
void pk_out_of_memory(void) { longjmp(*escape, 1); }

static enum outcome attempt(struct pk_error *(*work)(void *), void *context, bool reports) {
  jmp_buf target;
  escape = &target;
  if (setjmp(target)) {
    escape = NULL;
    if (reports)
      fputs(PK_PLUGIN_PREFIX "error: out of memory\n", stderr);
    return RAN_OUT_OF_MEMORY;
  }
  struct pk_error *error = work(context);
  enum outcome outcome = error ? FAILED : SUCCEEDED;
  if (error && reports)
    pk_notify(PK_PLUGIN_PREFIX "error: %s", error->message.data);
  pk_error_free(error);
  escape = NULL;
  return outcome;
}

// Writing past the file size limit, or to a closed stderr, raises a signal that ends a program.
static const int write_signals[] = {SIGXFSZ, SIGPIPE};

static void discard_write_signals(const sigset_t *blocked_before) {
  sigset_t ours;
  sigemptyset(&ours);
  for (size_t i = 0; i < PK_COUNT(write_signals); i++)
    if (!sigismember(blocked_before, write_signals[i]))
      sigaddset(&ours, write_signals[i]);
  while (sigtimedwait(&ours, NULL, &(struct timespec){0}) > 0)
    continue;
}

enum outcome run_guarded(struct pk_error *(*work)(void *), void *context, bool reports) {
  static const struct pk_caller plugin = {pk_print_message};
  PK_AUTO(pk_caller_scope) scope = {pk_set_caller(&plugin)};
  int program_errno = errno;
  sigset_t blocked, blocked_before;
  sigemptyset(&blocked);
  for (size_t i = 0; i < PK_COUNT(write_signals); i++)
    sigaddset(&blocked, write_signals[i]);
  pthread_sigmask(SIG_BLOCK, &blocked, &blocked_before);
  // The program's locale may have a decimal comma. glibc does not allocate this one.
  locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), program_locale = uselocale(plain);

  errno = 0;
  enum outcome outcome = attempt(work, context, reports);
  if (outcome != SUCCEEDED || errno)
    discard_write_signals(&blocked_before);

  uselocale(program_locale);
  if (plain)
    freelocale(plain);
  pthread_sigmask(SIG_SETMASK, &blocked_before, NULL);
  errno = program_errno;
  return outcome;
}

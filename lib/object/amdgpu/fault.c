#include "fault.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct sigaction program_action;
static pthread_t caller;
static sigjmp_buf escape;

// Another thread's fault is the program's: it repeats on return, and meets the old handler.
static void on_fault(int signal) {
  if (pthread_equal(pthread_self(), caller))
    siglongjmp(escape, 1);
  sigaction(signal, &program_action, NULL);
}

static bool attempt(void (*call)(void *), void *context) {
  if (sigsetjmp(escape, 0))
    return false;
  call(context);
  return true;
}

bool pk_call_surviving_faults(void (*call)(void *), void *context) {
  pthread_mutex_lock(&lock);
  caller = pthread_self();
  struct sigaction action = {.sa_handler = on_fault, .sa_flags = SA_NODEFER | SA_ONSTACK};
  sigaction(SIGSEGV, &action, &program_action);
  bool has_survived = attempt(call, context);
  sigaction(SIGSEGV, &program_action, NULL);
  pthread_mutex_unlock(&lock);
  return has_survived;
}

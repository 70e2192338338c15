#include "bus_errors.h"

#include "profkit/llvm/bridge.h"
#include "profkit/support/base/escape.h"
#include "profkit/support/cli/process.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

struct pk_mapping {
  struct pk_str bytes;
  struct pk_buffer message;
  struct pk_mapping *next;
};

// The handler may take the lock, because no code that holds it reads a mapping.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct pk_mapping *watched;
static struct sigaction program_action;

// Any other fault repeats on return, and meets the old handler.
static void on_bus_error(int signal, siginfo_t *info, void *context) {
  (void)context;
  bool is_fault = info->si_code > 0;
  if (is_fault) {
    pthread_mutex_lock(&lock);
    for (const struct pk_mapping *mapping = watched; mapping; mapping = mapping->next) {
      if ((uintptr_t)info->si_addr - (uintptr_t)mapping->bytes.data >= mapping->bytes.size)
        continue;
      (void)!write(STDERR_FILENO, mapping->message.data, mapping->message.size);
      pk_llvm_remove_pending_files();
      _exit(pk_failure_status);
    }
    pthread_mutex_unlock(&lock);
  }
  sigaction(signal, &program_action, NULL);
  if (!is_fault)
    raise(signal);
}

void *pk_mapping_watch(struct pk_str bytes, const char *name) {
  struct pk_mapping *mapping = PK_NEW(struct pk_mapping, 1);
  mapping->bytes = bytes;
  pk_put_format(&mapping->message, "%s: error: ", pk_tool_name());
  pk_put_printable(&mapping->message, pk_str_of(name), "");
  pk_put(&mapping->message, ": the file shrank while it was being read\n");
  pthread_mutex_lock(&lock);
  if (!watched)
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO},
              &program_action);
  mapping->next = watched;
  watched = mapping;
  pthread_mutex_unlock(&lock);
  return mapping;
}

void pk_mapping_forget(void *handle) {
  struct pk_mapping *mapping = handle;
  pthread_mutex_lock(&lock);
  struct pk_mapping **link = &watched;
  while (*link != mapping)
    link = &(*link)->next;
  *link = mapping->next;
  if (!watched)
    sigaction(SIGBUS, &program_action, NULL);
  pthread_mutex_unlock(&lock);
  pk_buffer_cleanup(&mapping->message);
  free(mapping);
}

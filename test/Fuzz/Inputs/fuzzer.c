// Usage: fuzzer --target=FILE --cpu-seconds=N [LIBFUZZER_FLAG...] [CORPUS...]
// An input goes through one of the target's commands. Its hash chooses which, so that a finding is
// a plain file that the tool itself can be given.
#include "target.h"

#include "profkit/support/cli/process.h"

#include <signal.h>
#include <time.h>
#include <zlib.h>

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct target target;

static const char *value_of(const char *argument) {
  const char *equals = strchr(argument, '=');
  return equals ? equals + 1 : argument;
}

// libFuzzer's own limit is on the clock, which says little on a busy machine. It ends in good order
// on SIGUSR1.
static void stop_after(time_t cpu_seconds) {
  timer_t timer;
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
  if (timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) != 0 ||
      timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = cpu_seconds}, NULL) != 0)
    abort();
}

int LLVMFuzzerInitialize(const int *argc, char ***argv) {
  if (*argc < 3)
    exit(pk_exit_status(pk_error_new("give --target=FILE and --cpu-seconds=N first")));
  target = target_read(value_of((*argv)[1]));
  stop_after(strtol(value_of((*argv)[2]), NULL, 10));
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const char *line = target.data[crc32_z(0, data, size) % target.size];
  struct outcome outcome = run_command(line, (struct pk_str){(const char *)data, size});
  outcome_cleanup(&outcome);
  return 0;
}

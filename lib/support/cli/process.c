#include "process.h"

#include "profkit/llvm/bridge.h"
#include "profkit/support/base/memory.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

// Else the next file to be opened would be read as standard input, or receive the warnings. Input
// and output are opened the wrong way round, so that using them still fails.
static void occupy_closed_streams(void) {
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
    if (fcntl(fd, F_GETFD) < 0)
      open("/dev/null", fd == STDOUT_FILENO ? O_RDONLY : O_WRONLY);
}

void pk_process_prepare(void) {
  occupy_closed_streams();
  signal(SIGXFSZ, SIG_IGN);
  pk_llvm_on_out_of_memory(pk_out_of_memory);
}

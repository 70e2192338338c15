// Usage: fuzz-cut COMMAND < INPUT
// Runs a command line on the input cut at every length, from none of it to all. For each it writes
// the exit status, the size of the output and that of the messages on a line, and then both.
#include "target.h"

#include "profkit/support/cli/process.h"

int main(int argc, char **argv) {
  if (argc != 2)
    return pk_exit_status(pk_error_new("give one command line"));
  PK_AUTO(pk_buffer) input = read_stream(stdin);
  for (size_t size = 0; size <= input.size; size++) {
    PK_AUTO(outcome) outcome = run_command(argv[1], (struct pk_str){input.data, size});
    printf("%d %zu %zu\n", outcome.status, outcome.output.size, outcome.messages.size);
    fwrite(pk_buffer_str(&outcome.output).data, 1, outcome.output.size, stdout);
    fwrite(pk_buffer_str(&outcome.messages).data, 1, outcome.messages.size, stdout);
    fflush(stdout);
  }
  return 0;
}

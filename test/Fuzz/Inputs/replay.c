// Usage: fuzz-replay TARGET INPUT...
// Runs every command of a target on every input. Fails if some command accepts none of them, since
// fuzzing it would then reach nothing.
#include "target.h"

#include "profkit/support/cli/process.h"

static struct pk_error *replay(const char *line, char **paths) {
  bool has_output = false;
  for (; *paths; paths++) {
    FILE *file = fopen(*paths, "rb");
    if (!file)
      return pk_error_from_errno("%s", *paths);
    PK_AUTO(pk_buffer) input = read_stream(file);
    fclose(file);
    fprintf(stderr, "%s < %s\n", line, *paths);
    PK_AUTO(outcome) outcome = run_command(line, pk_buffer_str(&input));
    has_output |= !outcome.status && outcome.output.size;
  }
  return has_output ? NULL : pk_error_new("no input is accepted by: %s", line);
}

int main(int argc, char **argv) {
  if (argc < 3)
    return pk_exit_status(pk_error_new("give a target and its inputs"));
  PK_AUTO(target) target = target_read(argv[1]);
  int status = 0;
  PK_FOR_EACH (line, target)
    status |= pk_exit_status(replay(*line, argv + 2));
  return status;
}

#include "profkit/support/cli/pipe_copies.h"

#include "profkit/support/io/file.h"
#include "profkit/support/io/input.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

void pk_pipe_copies_cleanup(struct pk_pipe_copies *copies) {
  PK_FOR_EACH (fd, copies->descriptors)
    close(*fd);
  free(copies->descriptors.data);
  pk_arena_cleanup(&copies->paths);
}

struct pk_error *pk_copy_pipe(struct pk_pipe_copies *copies, const char **argument,
                              const char *path) {
  struct stat status;
  if (strcmp(path, "-") != 0 && (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode)))
    return NULL;
  PK_AUTO(pk_input) *input = NULL;
  PK_AUTO(pk_buffer) bytes = {0};
  PK_TRY(pk_input_open(path, false, &input));
  PK_TRY(pk_input_read_all(input, &bytes));
  int fd = memfd_create("pipe", MFD_CLOEXEC);
  if (fd < 0)
    return pk_error_from_errno("a copy of %s", input->name);
  PK_PUSH(copies->descriptors, fd);
  PK_TRY(pk_error_within(pk_file_write(fd, pk_buffer_str(&bytes)), "a copy of %s", input->name));
  PK_AUTO(pk_buffer) replacement = {0};
  pk_put_format(&replacement, "%.*s/dev/fd/%d", (int)(path - *argument), *argument, fd);
  *argument = pk_arena_copy(&copies->paths, pk_buffer_str(&replacement)).data;
  return NULL;
}

struct pk_error *pk_copy_pipes(struct pk_pipe_copies *copies, const char **path,
                               struct pk_arguments *keyed_paths) {
  if (*path)
    PK_TRY(pk_copy_pipe(copies, path, *path));
  PK_FOR_EACH (argument, *keyed_paths) {
    const char *sign = strchr(*argument, '=');
    if (sign)
      PK_TRY(pk_copy_pipe(copies, argument, sign + 1));
  }
  return NULL;
}

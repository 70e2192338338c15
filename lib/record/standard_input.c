#include "standard_input.h"

#include "profkit/support/io/file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

// A build system may leave a pipe open and never write to it, so its end cannot be waited for.
enum { PATIENCE_MS = 200 };

static bool has_news(int wait_ms) {
  return poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, wait_ms) > 0;
}

static struct pk_error *copy_pipe(int copy) {
  char block[1 << 16];
  for (size_t size = sizeof block; size == sizeof block;) {
    PK_TRY(pk_file_read(STDIN_FILENO, block, &size));
    PK_TRY(pk_file_write(copy, (struct pk_str){block, size}));
  }
  return NULL;
}

// An empty copy that cannot be written stands for a pipe that has been silent so far.
static struct pk_error *repeat_pipe(const char *path, int *input) {
  struct stat status;
  if (stat(path, &status) != 0) {
    bool is_silent = !has_news(PATIENCE_MS);
    int copy = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, is_silent ? 0400 : 0600);
    if (copy < 0)
      return pk_error_from_errno("%s", path);
    struct pk_error *error = is_silent ? NULL : copy_pipe(copy);
    close(copy);
    PK_TRY(error);
    status.st_mode = is_silent ? 0 : S_IWUSR;
  } else if (!(status.st_mode & S_IWUSR) && has_news(0)) {
    return pk_error_new("a pipe that starts late cannot be given to each run; use a file, as in "
                        "`< FILE` or `< /dev/null`");
  }
  *input = status.st_mode & S_IWUSR ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
  return NULL;
}

// Opening the file anew leaves the position of the original as it is.
static int reopen_file(void) {
  int input = open("/proc/self/fd/0", O_RDONLY | O_CLOEXEC);
  if (input >= 0)
    lseek(input, lseek(STDIN_FILENO, 0, SEEK_CUR), SEEK_SET);
  return input;
}

struct pk_error *pk_repeat_standard_input(const char *folder, int *input) {
  struct stat status = {0};
  fstat(STDIN_FILENO, &status);
  PK_AUTO(pk_buffer) path = {0};
  pk_put_format(&path, "%s/input", folder);
  if (S_ISFIFO(status.st_mode))
    PK_TRY(pk_error_within(repeat_pipe(path.data, input), "standard input"));
  else
    *input = S_ISREG(status.st_mode) ? reopen_file() : dup(STDIN_FILENO);
  return *input < 0 ? pk_error_from_errno("standard input") : NULL;
}

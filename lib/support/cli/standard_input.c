#include "profkit/support/cli/standard_input.h"

#include "profkit/support/io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

// A build system may leave a pipe open and never write to it, so its end cannot be waited for.
enum { FIRST_WAIT_MS = 200, LATER_WAIT_MS = 10000, SIZE_LIMIT = 1 << 30 };

static mode_t input_mode(void) {
  struct stat status = {0};
  fstat(STDIN_FILENO, &status);
  return status.st_mode;
}

static bool is_stream_with_news(int wait_ms) {
  return (S_ISFIFO(input_mode()) || S_ISSOCK(input_mode())) &&
         poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, wait_ms) > 0;
}

static struct pk_error *refuse(const char *cause) {
  return pk_error_new("standard input %s, so it cannot be given to each run; use a file, as in "
                      "`< FILE` or `< /dev/null`",
                      cause);
}

static struct pk_error *copy_stream(int copy) {
  char block[1 << 16];
  for (size_t total = 0; total <= SIZE_LIMIT;) {
    if (!is_stream_with_news(LATER_WAIT_MS))
      return refuse("does not end");
    ssize_t size = TEMP_FAILURE_RETRY(read(STDIN_FILENO, block, sizeof block));
    if (size <= 0)
      return size ? pk_error_from_errno("standard input") : NULL;
    PK_TRY(pk_file_write(copy, (struct pk_str){block, (size_t)size}));
    total += (size_t)size;
  }
  return refuse("is a pipe of over 1 GB");
}

struct pk_error *pk_make_input_repeatable(const char *folder) {
  if (!is_stream_with_news(FIRST_WAIT_MS))
    return NULL;
  PK_AUTO(pk_buffer) path = {0};
  pk_put_format(&path, "%s/input", folder);
  int copy = open(path.data, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (copy < 0)
    return pk_error_from_errno("%s", path.data);
  struct pk_error *error = copy_stream(copy);
  lseek(copy, 0, SEEK_SET);
  dup2(copy, STDIN_FILENO);
  close(copy);
  return error;
}

// Opening a file anew leaves the position of the original as it is.
struct pk_error *pk_repeat_input(int *input) {
  if (is_stream_with_news(0))
    return refuse("is a pipe that starts late");
  bool is_file = S_ISREG(input_mode());
  *input = is_file ? open("/proc/self/fd/0", O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
  if (*input < 0)
    return pk_error_from_errno("standard input");
  if (is_file)
    lseek(*input, lseek(STDIN_FILENO, 0, SEEK_CUR), SEEK_SET);
  return NULL;
}

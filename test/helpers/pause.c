// Preloaded into a tool, this stops it after each call of the function that PAUSE_AFTER names, so
// that a test can act at a known point. Reads count from the first of the inode PAUSE_INODE.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEXT(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

static void pause_if_wanted(const char *function) {
  const char *wanted = getenv("PAUSE_AFTER");
  if (wanted && strcmp(wanted, function) == 0)
    raise(SIGSTOP);
}

ssize_t pread64(int fd, void *into, size_t size, off64_t offset) {
  ssize_t count = NEXT(pread64)(fd, into, size, offset);
  static _Atomic int has_begun;
  const char *inode = getenv("PAUSE_INODE");
  struct stat status;
  if (inode && fstat(fd, &status) == 0 && status.st_ino == strtoull(inode, NULL, 10))
    has_begun = 1;
  if (has_begun)
    pause_if_wanted("pread");
  return count;
}

ssize_t write(int fd, const void *bytes, size_t size) {
  ssize_t count = NEXT(write)(fd, bytes, size);
  struct stat status;
  if (count > 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
    pause_if_wanted("write");
  return count;
}

int mkostemp64(char *pattern, int flags) {
  int fd = NEXT(mkostemp64)(pattern, flags);
  pause_if_wanted("mkostemp");
  return fd;
}

int rename(const char *from, const char *to) {
  int status = NEXT(rename)(from, to);
  pause_if_wanted("rename");
  return status;
}

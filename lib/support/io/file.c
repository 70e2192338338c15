#include "profkit/support/io/file.h"

#include "profkit/support/base/diagnostics.h"
#include "profkit/support/base/strpool.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

struct pk_error *pk_file_shrank(void) {
  return pk_error_new("the file shrank while it was being read");
}

struct pk_error *pk_file_read_at(int fd, uint64_t offset, void *into, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t count = pread(fd, (char *)into + done, size - done, (off_t)(offset + done));
    if (count > 0)
      done += (size_t)count;
    else if (count == 0)
      return pk_file_shrank();
    else if (errno != EINTR)
      return pk_error_from_errno("cannot read");
  }
  return NULL;
}

struct pk_error *pk_file_read(int fd, void *into, size_t *size) {
  for (size_t done = 0; done < *size;) {
    ssize_t count = read(fd, (char *)into + done, *size - done);
    if (count > 0)
      done += (size_t)count;
    else if (count == 0)
      *size = done;
    else if (errno != EINTR)
      return pk_error_from_errno("cannot read");
  }
  return NULL;
}

struct pk_error *pk_file_write(int fd, struct pk_str bytes) {
  while (bytes.size) {
    ssize_t count = write(fd, bytes.data, bytes.size);
    if (count >= 0)
      bytes = pk_str_skip(bytes, (size_t)count);
    else if (errno != EINTR)
      return pk_error_from_errno("cannot write");
  }
  return NULL;
}

void pk_file_make_parents(const char *path) {
  PK_AUTO_FREE char *copy = pk_strdup(path);
  for (char *slash = copy; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = 0;
    mkdir(copy, 0777);
  }
}

bool pk_stat_or_stream(const char *path, int stream, struct stat *status) {
  return (strcmp(path, "-") == 0 ? fstat(stream, status) : stat(path, status)) == 0;
}

bool pk_is_same_file(const struct stat *a, const struct stat *b) {
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

uint32_t pk_file_intern(struct pk_strpool *files, const struct stat *status) {
  const uint64_t identity[] = {status->st_dev, status->st_ino};
  return pk_strpool_intern(files, (struct pk_str){(const char *)identity, sizeof identity});
}

void pk_first_names_cleanup(struct pk_first_names *names) {
  pk_strpool_free(names->files);
  free((void *)names->paths.data);
}

const char *pk_meet_file(struct pk_first_names *names, const char *path,
                         const struct stat *status) {
  if (!names->files)
    names->files = pk_strpool_new();
  uint32_t file = pk_file_intern(names->files, status);
  if (file < names->paths.size)
    return names->paths.data[file];
  PK_PUSH(names->paths, path);
  return NULL;
}

void pk_note_second_name(const char *path, const char *first_name) {
  pk_note("%s is the same file as %s, and counts once", path, first_name);
}

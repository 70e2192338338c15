#include "profkit/support/file.h"

#include <errno.h>
#include <fts.h>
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

static int compare_entries(const FTSENT **a, const FTSENT **b) {
  return strcmp((*a)->fts_name, (*b)->fts_name);
}

struct pk_error *pk_file_walk(const char *path, void (*visit)(void *context, const char *path),
                              void *context) {
  struct stat status;
  if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISDIR(status.st_mode)) {
    visit(context, path);
    return NULL;
  }
  FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, compare_entries);
  if (!walk)
    return pk_error_from_errno("%s", path);
  struct pk_error *error = NULL;
  for (FTSENT *entry; !error && (entry = fts_read(walk));) {
    if (entry->fts_info == FTS_F)
      visit(context, entry->fts_path);
    else if (entry->fts_info == FTS_SLNONE)
      error = pk_error_new("%s: a symbolic link to nothing", entry->fts_path);
    else if (entry->fts_errno)
      error = pk_error_new("%s: %s", entry->fts_path, strerror(entry->fts_errno));
  }
  fts_close(walk);
  return error;
}

#include "profkit/support/io/stamp.h"

#include "profkit/support/io/file.h"

#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { START_SIZE = 4096, APPEND_MICROSECONDS = 50000 };

static uint64_t modified_ns(const struct stat *status) {
  return (uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec;
}

static struct pk_error *checksum_start(int fd, uint64_t file_size, uint64_t *checksum) {
  unsigned char start[START_SIZE];
  size_t size = PK_MIN(file_size, START_SIZE);
  PK_TRY(pk_file_read_at(fd, 0, start, size));
  *checksum = crc32_z(0, start, size);
  return NULL;
}

struct pk_error *pk_stamp_take(int fd, const struct stat *status, struct pk_stamp *stamp) {
  *stamp = (struct pk_stamp){status->st_dev, status->st_ino, (uint64_t)status->st_size,
                             modified_ns(status)};
  return checksum_start(fd, stamp->size, &stamp->start_checksum);
}

static struct pk_error *changed(void) {
  return pk_error_new("the file changed while it was being read");
}

// The time of a file is set before the bytes that are appended count toward its size.
static struct pk_error *check_growth(int fd, const struct pk_stamp *stamp, struct stat *now) {
  if ((uint64_t)now->st_size == stamp->size) {
    usleep(APPEND_MICROSECONDS);
    if (fstat(fd, now) != 0)
      return pk_error_from_errno("cannot read");
  }
  if ((uint64_t)now->st_size < stamp->size)
    return pk_file_shrank();
  uint64_t checksum = 0;
  PK_TRY(checksum_start(fd, stamp->size, &checksum));
  return (uint64_t)now->st_size > stamp->size && checksum == stamp->start_checksum ? NULL
                                                                                   : changed();
}

struct pk_error *pk_stamp_check(int fd, const struct pk_stamp *stamp) {
  struct stat now;
  if (fstat(fd, &now) != 0)
    return pk_error_from_errno("cannot read");
  if (now.st_dev != stamp->device || now.st_ino != stamp->inode)
    return changed();
  bool is_untouched =
      (uint64_t)now.st_size == stamp->size && modified_ns(&now) == stamp->modified_ns;
  return is_untouched ? NULL : check_growth(fd, stamp, &now);
}

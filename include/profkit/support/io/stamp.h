// A regular file's state at one time, by which a later change is noticed. Growing is no change,
// since a trace may still be written while its first part is read.
#ifndef PROFKIT_SUPPORT_IO_STAMP_H
#define PROFKIT_SUPPORT_IO_STAMP_H

#include "profkit/support/base/error.h"

struct stat;

struct pk_stamp {
  uint64_t device, inode, size, modified_ns;
  uint64_t start_checksum; // tells a file that grew from one that was written anew
};

// Errors carry no file name.
struct pk_error *pk_stamp_take(int fd, const struct stat *status, struct pk_stamp *stamp);
struct pk_error *pk_stamp_check(int fd, const struct pk_stamp *stamp);

#endif

// Reads and writes that finish or fail. Errors carry no file name.
#ifndef PROFKIT_SUPPORT_FILE_H
#define PROFKIT_SUPPORT_FILE_H

#include "profkit/support/error.h"

struct pk_error *pk_file_read_at(int fd, uint64_t offset, void *into, size_t size);
// Lowers `size` only where the data ends.
struct pk_error *pk_file_read(int fd, void *into, size_t *size);
struct pk_error *pk_file_write(int fd, struct pk_str bytes);

// The error for a file that ends before the size that it had.
struct pk_error *pk_file_shrank(void);

// Creates the folders before the last slash. A failure shows when the path is used.
void pk_file_make_parents(const char *path);

// Calls `visit` with `path`, or if that is a directory with each regular file below it, in the
// order of their names.
struct pk_error *pk_file_walk(const char *path, void (*visit)(void *context, const char *path),
                              void *context);

#endif

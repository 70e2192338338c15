// Reads and writes that finish or fail. Errors carry no file name.
#ifndef PROFKIT_SUPPORT_IO_FILE_H
#define PROFKIT_SUPPORT_IO_FILE_H

#include "profkit/support/base/error.h"

struct pk_error *pk_file_read_at(int fd, uint64_t offset, void *into, size_t size);
// Lowers `size` only where the data ends.
struct pk_error *pk_file_read(int fd, void *into, size_t *size);
struct pk_error *pk_file_write(int fd, struct pk_str bytes);

// The error for a file that ends before the size that it had.
struct pk_error *pk_file_shrank(void);

// Creates the folders before the last slash. A failure shows when the path is used.
void pk_file_make_parents(const char *path);

struct stat;

// As stat, but "-" stands for the descriptor `stream`.
bool pk_stat_or_stream(const char *path, int stream, struct stat *status);
bool pk_is_same_file(const struct stat *a, const struct stat *b);

struct pk_strpool;

// Numbers files from 0 as they are first met, so that all names of one file get one number.
uint32_t pk_file_intern(struct pk_strpool *files, const struct stat *status);

// The names by which files were first met. It borrows them. All zeros is empty.
struct pk_first_names {
  struct pk_strpool *files;
  PK_VECTOR(const char *) paths; // by file
};

void pk_first_names_cleanup(struct pk_first_names *names);

// The name that the file was met by before, or null if it is new.
const char *pk_meet_file(struct pk_first_names *names, const char *path, const struct stat *status);
void pk_note_second_name(const char *path, const char *first_name);

#endif

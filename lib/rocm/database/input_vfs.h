// Lets SQLite read an input that has no path, such as a pipe or packed data, from its spool.
#ifndef PROFKIT_LIB_ROCM_DATABASE_INPUT_VFS_H
#define PROFKIT_LIB_ROCM_DATABASE_INPUT_VFS_H

#include "profkit/support/io/input.h"

// Registers a file system in which every database is the input. It must be opened as immutable.
// The result is null if SQLite cannot start.
struct sqlite3_vfs *pk_input_vfs_new(const struct pk_input *input);
void pk_input_vfs_free(struct sqlite3_vfs *vfs);

#endif

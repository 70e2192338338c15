// Paths of source files in debug information. They are in the form of the machine that compiled the
// program, which may have run Windows.
#ifndef PROFKIT_OBJECT_SOURCE_PATH_H
#define PROFKIT_OBJECT_SOURCE_PATH_H

#include "profkit/support/base/buffer.h"

static inline bool pk_is_path_separator(char character) {
  return character == '/' || character == '\\';
}

bool pk_is_windows_path(const char *path);

const char *pk_source_base_name(const char *path);

// Puts the folder, which may be null, before a relative path. Where a folder was already joined to
// a path that starts at a drive or a server, it is taken off.
void pk_put_source_path(struct pk_buffer *out, const char *folder, const char *path);

// A form for comparing paths: without `.`, and with each `..` taking off the folder before it.
void pk_put_plain_path(struct pk_buffer *out, const char *path);

#endif

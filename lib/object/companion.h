// The further files that belong to a program. A report goes on without one that cannot be read.
#ifndef PROFKIT_LIB_OBJECT_COMPANION_H
#define PROFKIT_LIB_OBJECT_COMPANION_H

#include "profkit/object/object.h"

// False if no regular file in one of the formats is there.
bool pk_companion_open(struct pk_companion *companion, const char *path);

// The folder that really holds the file, for the caller to free; null for a pipe.
char *pk_object_folder(const struct pk_object *object);

// Reports go on without debug information that cannot be read. This prints and frees the error, and
// says whether there was one.
bool pk_warn_of(struct pk_error *error);

// An input with a copy of the bytes. It is set even if this fails.
struct pk_error *pk_input_from_bytes(const char *name, struct pk_str bytes,
                                     struct pk_input **input);

#endif

// The further files that belong to a program. A report goes on without one that cannot be read.
#ifndef PROFKIT_LIB_OBJECT_COMPANION_H
#define PROFKIT_LIB_OBJECT_COMPANION_H

#include "profkit/object/object.h"

// False if no regular file in one of the formats is there.
bool pk_companion_open(struct pk_companion *companion, const char *path);

// The folder that really holds the file, for the caller to free; null for a pipe.
char *pk_object_folder(const struct pk_object *object);

#endif

// Reading a mapped file that has shrunk raises SIGBUS. While a mapping is watched, that ends the
// program with an error that names the file, and without temporary files.
#ifndef PROFKIT_LIB_OBJECT_MAPPING_H
#define PROFKIT_LIB_OBJECT_MAPPING_H

#include "profkit/support/base/str.h"

struct pk_mapping;

struct pk_mapping *pk_mapping_watch(struct pk_str bytes, const char *name);
void pk_mapping_forget(struct pk_mapping *mapping);

#endif

// Reading a mapped file that has shrunk raises SIGBUS. While a mapping is watched, that ends the
// program with an error that names the file, and without temporary files.
#ifndef PROFKIT_LIB_SUPPORT_CLI_BUS_ERRORS_H
#define PROFKIT_LIB_SUPPORT_CLI_BUS_ERRORS_H

#include "profkit/support/base/str.h"

void *pk_mapping_watch(struct pk_str bytes, const char *name);
void pk_mapping_forget(void *handle);

#endif

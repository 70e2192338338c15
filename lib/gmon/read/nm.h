// Reads the output of nm, whose lines are `[FILE:]ADDRESS [SIZE] TYPE NAME`. Other lines are
// skipped. Memory: one line.
#ifndef PROFKIT_LIB_GMON_READ_NM_H
#define PROFKIT_LIB_GMON_READ_NM_H

#include "profkit/support/base/error.h"

struct pk_nm_entry {
  struct pk_str file, name; // valid only until `visit` returns
  uint64_t address, size;
  char type;
};

// Visits the symbols that are code.
struct pk_error *pk_read_nm(const char *path,
                            void (*visit)(void *context, const struct pk_nm_entry *entry),
                            void *context);

#endif

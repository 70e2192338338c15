// What a program shows of its profiling runtime: the symbols between which a runtime samples, and
// those that tell which runtime it is. The result borrows the program's symbols and owns no memory.
#ifndef PROFKIT_LIB_GMON_READ_RUNTIME_H
#define PROFKIT_LIB_GMON_READ_RUNTIME_H

#include "profkit/gmon/read/profile.h"

// A symbol that the program lacks is null.
struct pk_gmon_runtime {
  const struct pk_symbol *image_start;    // __executable_start, for current glibc
  const struct pk_symbol *entry;          // _start, for older glibc
  const struct pk_symbol *profiled_start; // __eprol, for the BSDs and MinGW
  const struct pk_symbol *text_start;     // _stext, for firmware
  const struct pk_symbol *text_ends[3];   // etext, by the number of underscores before it
  bool uses_glibc;
  bool starts_profiler; // it has the start-up code of a C library for -pg
  bool has_mcount;      // mcount is linked in, or comes with that library
};

struct pk_gmon_runtime pk_gmon_find_runtime(const struct pk_object *program);

// Whether the histogram has exactly as many bins as glibc gives its range.
bool pk_gmon_is_from_glibc(const struct pk_gmon_histogram *histogram, unsigned word_size);

#endif

// The symbols by which profilers choose what to sample, and those that give a profiler away.
#ifndef PROFKIT_LIB_GMON_READ_LANDMARKS_H
#define PROFKIT_LIB_GMON_READ_LANDMARKS_H

#include "profkit/object/object.h"

// A symbol that the program lacks is null.
struct pk_gmon_landmarks {
  const struct pk_symbol *image_start;    // __executable_start, for current glibc
  const struct pk_symbol *entry;          // _start, for older glibc
  const struct pk_symbol *profiled_start; // __eprol, for the BSDs and MinGW
  const struct pk_symbol *text_start;     // _stext, for firmware
  const struct pk_symbol *text_ends[3];   // etext, by the number of underscores before it
  bool uses_glibc;
  bool starts_profiler; // it has the start-up code of a C library for -pg
  bool has_mcount;      // linked in, or through that library
};

struct pk_gmon_landmarks pk_gmon_find_landmarks(const struct pk_object *program);

#endif

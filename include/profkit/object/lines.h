// Source locations from DWARF. A unit's line table is decoded when it is first needed, so one
// thread at a time may use this.
#ifndef PROFKIT_OBJECT_LINES_H
#define PROFKIT_OBJECT_LINES_H

#include "profkit/object/object.h"

struct pk_lines;

// Without debug information every lookup finds nothing.
struct pk_lines *pk_lines_open(const struct pk_object *object);
void pk_lines_close(struct pk_lines *lines);

// Strings live as long as `lines`, and equal paths are one pointer.
struct pk_source_location {
  const char *path; // null if unknown
  unsigned line, column;
};

struct pk_source_location pk_lines_find(struct pk_lines *lines, uint64_t address);

struct pk_source_locations {
  struct pk_source_location *data;
  size_t size, capacity;
};

// Every row at the nearest address, up to this one, that has rows with a line other than 0.
// The caller frees `data`.
struct pk_source_locations pk_lines_find_all(struct pk_lines *lines, uint64_t address);

// Where the code of a source line begins.
struct pk_line_start {
  uint64_t address;
  struct pk_source_location location;
  const char *inlined_function; // the innermost one's symbol, or null
};

// All of them, by address; for the caller to free.
struct pk_line_start *pk_lines_list(struct pk_lines *lines, size_t *count);

#endif

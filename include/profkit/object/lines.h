// Source locations from DWARF. A unit's line table is decoded when it is first needed, so one
// thread at a time may use this.
#ifndef PROFKIT_OBJECT_LINES_H
#define PROFKIT_OBJECT_LINES_H

#include "profkit/object/object.h"

struct pk_lines;

// Without debug information every lookup finds nothing.
struct pk_lines *pk_lines_open(const struct pk_object *object);
void pk_lines_close(struct pk_lines *lines);
static inline void pk_lines_cleanup(struct pk_lines **lines) { pk_lines_close(*lines); }

struct pk_source_location {
  const char *path; // null if unknown; lives as long as `lines`
  unsigned line, column;
};

struct pk_source_location pk_lines_find(struct pk_lines *lines, uint64_t address);

#endif

// A frame's children in the order of its text: body lines, then inlinees. The vtable counts of a
// location follow its inlinees, or else stand among the body lines.
#ifndef PROFKIT_LIB_SPROF_FORMAT_LINES_H
#define PROFKIT_LIB_SPROF_FORMAT_LINES_H

#include "profkit/sprof/frame.h"

// A body entry with its callees, an inlinee, or the vtable counts of one location.
struct pk_sprof_line {
  const struct pk_sprof_entry *entry, *end;
};

struct pk_sprof_lines {
  const struct pk_sprof_entry *next, *inlinees, *vtables, *end;
  // The next vtable count for each of the two parts, and the inlinee that the first is compared
  // with.
  const struct pk_sprof_entry *body_vtable, *inlinee_vtable, *site;
  uint64_t finished_site; // the key of the inlinees just given, or 0
};

struct pk_sprof_lines pk_sprof_lines_start(const struct pk_sprof_entry *frame);
bool pk_sprof_next_line(struct pk_sprof_lines *lines, struct pk_sprof_line *line);

#endif

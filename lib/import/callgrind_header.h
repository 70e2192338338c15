// The `key: value` lines of a callgrind file, which say who wrote it and what the numbers of a cost
// line mean. Each part of a file has its own. Memory: the events.
#ifndef PROFKIT_LIB_IMPORT_CALLGRIND_HEADER_H
#define PROFKIT_LIB_IMPORT_CALLGRIND_HEADER_H

#include "profkit/model/profile.h"

enum pk_callgrind_writer { PK_OTHER_WRITER, PK_CALLGRIND, PK_CACHEGRIND, PK_PROFKIT };

enum { PK_CALLGRIND_POSITION_LIMIT = 3 };

struct pk_callgrind_event {
  uint32_t name;   // a text
  uint32_t column; // set by pk_callgrind_add_columns
  bool is_wanted;
  uint64_t sum; // of the part's self costs
};

// Starts as all zeros but for the profile.
struct pk_callgrind_header {
  struct pk_profile *profile;
  enum pk_callgrind_writer writer;
  bool lacks_calls;
  struct pk_labels labels;
  PK_VECTOR(struct pk_callgrind_event) events;
  struct pk_remap long_names; // from text to text
  // Without a `positions:` line there is only the source line.
  unsigned address_count;
  bool lacks_lines;
};

void pk_callgrind_header_cleanup(struct pk_callgrind_header *header);

// Whether the line starts with a key of the format.
bool pk_is_callgrind_header_line(struct pk_str line);

struct pk_error *pk_callgrind_read_header_line(struct pk_callgrind_header *header,
                                               struct pk_str line);

// For when the header is complete. The first event is the default.
struct pk_error *pk_callgrind_add_columns(struct pk_callgrind_header *header);

// Removes a prefix and the blanks after it, and tells whether it was there.
bool pk_callgrind_take(struct pk_str *line, const char *prefix);

#endif

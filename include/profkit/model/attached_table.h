// A titled table that an importer attaches to a profile, for what a call tree cannot hold, such as
// a GPU trace's steps. Memory: its rows.
#ifndef PROFKIT_MODEL_ATTACHED_TABLE_H
#define PROFKIT_MODEL_ATTACHED_TABLE_H

#include "profkit/support/table/table.h"

struct pk_attached_table {
  const char *name;   // that of the report which has the same rows, such as `steps`
  const char *title;  // for people
  struct pk_str note; // a sentence per line to show with the rows; may be empty
  struct pk_table
      rows; // stored; their texts, and the note, last as long as the profile's functions
};

#endif

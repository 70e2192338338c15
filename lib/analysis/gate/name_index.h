// Finds the functions that a budget's name or glob stands for.
// Memory: a copy of each form of each name.
#ifndef PROFKIT_LIB_ANALYSIS_GATE_NAME_INDEX_H
#define PROFKIT_LIB_ANALYSIS_GATE_NAME_INDEX_H

#include "profkit/model/functions.h"
#include "profkit/support/base/sort.h"

struct pk_name_index {
  const struct pk_functions *functions;
  struct pk_buffer texts;          // the forms, each followed by a NUL
  PK_VECTOR(struct pk_keyed) ends; // by form: where its text ends, and its function
  struct pk_id_vector by_text;     // the forms, sorted
};

struct pk_name_index pk_name_index_build(const struct pk_functions *functions,
                                         const struct pk_id_vector *ids);
void pk_name_index_cleanup(struct pk_name_index *index);

// The matches by label, for the caller to release. A text that is a function's name means that
// function, and only any other is a glob, which `is_glob` tells.
struct pk_id_vector pk_name_index_find(const struct pk_name_index *index, const char *pattern,
                                       bool *is_glob);

#endif

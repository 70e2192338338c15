// The weighted files of a merge. All zeros is an empty list.
#ifndef PROFKIT_SPROF_TRANSFORM_INPUTS_H
#define PROFKIT_SPROF_TRANSFORM_INPUTS_H

#include "profkit/support/base/arena.h"
#include "profkit/support/base/error.h"

struct pk_sprof_input {
  const char *path;
  uint64_t weight;
};

struct pk_sprof_inputs {
  struct pk_sprof_input *data;
  size_t size, capacity;
  struct pk_arena paths;
  const char *output; // the path that the merge writes, or null
  size_t backups;     // that folders held
  const char *first_backup, *skipped_output;
};

void pk_sprof_inputs_cleanup(struct pk_sprof_inputs *inputs);

// A directory stands for the files below it, without hidden ones, backups and the output.
struct pk_error *pk_sprof_inputs_add(struct pk_sprof_inputs *inputs, const char *path,
                                     uint64_t weight);
// WEIGHT,PATH
struct pk_error *pk_sprof_inputs_add_weighted(struct pk_sprof_inputs *inputs, struct pk_str text);
// A file whose lines are PATH or WEIGHT,PATH, or comments that start with `#`.
struct pk_error *pk_sprof_inputs_add_list(struct pk_sprof_inputs *inputs, const char *path);

// Says in one note what was left out of directories.
void pk_sprof_inputs_report_skipped(const struct pk_sprof_inputs *inputs);

#endif

// The weighted files of a merge. A file that the user names counts each time; one that folders hold
// counts once, whatever names it has there. All zeros is an empty list. Memory: the paths.
#ifndef PROFKIT_SPROF_TRANSFORM_INPUTS_H
#define PROFKIT_SPROF_TRANSFORM_INPUTS_H

#include "profkit/support/base/arena.h"
#include "profkit/support/base/error.h"

struct pk_sprof_input {
  const char *path;
  uint64_t weight;
  bool is_from_folder;
  bool is_incomplete; // the merge could not read all of it
};

// Why a file in a folder is left out.
enum pk_sprof_skip_reason {
  PK_SPROF_SKIP_OUTPUT,
  PK_SPROF_SKIP_BACKUP,
  PK_SPROF_SKIP_SECOND_NAME,
  PK_SPROF_SKIP_OTHER_KIND,
  PK_SPROF_SKIP_REASONS,
};

// Where a file was last met.
struct pk_sprof_sighting {
  const char *named_as; // by the user, or null
  uint32_t walk;        // the number of the operand whose folder held it, from 1; or 0
  uint32_t folder;      // the id in `files` of the folder right above it
};

struct pk_sprof_inputs {
  PK_VECTOR(struct pk_sprof_input) list;
  struct pk_arena paths;
  const char *output; // the path that the merge writes, or null
  struct {
    size_t count;
    const char *first;
  } skipped[PK_SPROF_SKIP_REASONS];

  struct pk_strpool *files;                      // for pk_file_intern
  PK_VECTOR(struct pk_sprof_sighting) sightings; // by id in `files`
  uint32_t walks;
};

void pk_sprof_inputs_cleanup(struct pk_sprof_inputs *inputs);

// A directory stands for the files below it, without hidden ones, backups and the output.
struct pk_error *pk_sprof_inputs_add(struct pk_sprof_inputs *inputs, const char *path,
                                     uint64_t weight);
// Adds an input that is given as WEIGHT,PATH.
struct pk_error *pk_sprof_inputs_add_weighted(struct pk_sprof_inputs *inputs, struct pk_str text);
// Adds those of a file whose lines are PATH or WEIGHT,PATH, or comments that start with `#`.
struct pk_error *pk_sprof_inputs_add_list(struct pk_sprof_inputs *inputs, const char *path);

// Counts a file for the note below. The path is borrowed.
void pk_sprof_inputs_skip(struct pk_sprof_inputs *inputs, enum pk_sprof_skip_reason reason,
                          const char *path);
// Says in one note what was left out of directories.
void pk_sprof_inputs_report_skipped(const struct pk_sprof_inputs *inputs);

#endif

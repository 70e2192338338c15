// The weighted files of a merge. A file that the user names counts each time; one that folders hold
// counts once, whatever names it has there. It starts as all zeros but for the kind. Memory: the
// paths.
#ifndef PROFKIT_PGO_INPUTS_H
#define PROFKIT_PGO_INPUTS_H

#include "profkit/support/cli/options.h"

// How many inputs must be unreadable for the merge to fail.
enum pk_failure_mode { PK_FAIL_ON_ANY, PK_FAIL_ON_ALL, PK_NEVER_FAIL };
extern const char *const pk_failure_mode_names[];

// What the command line says of the inputs, beside its operands.
struct pk_merge_input_options {
  struct pk_arguments weighted, lists;
  bool dump;
};

void pk_merge_input_options_cleanup(struct pk_merge_input_options *options);

#define PK_MERGE_INPUT_OPTIONS(options, failure_mode)                                              \
  {"weighted-input", 0, "N,FILE", "an input whose counts are multiplied by N",                     \
   .list = &(options).weighted},                                                                   \
      {"input-files", 'f', "FILE", "a list of inputs, one PATH or N,PATH per line",                \
       .list = &(options).lists},                                                                  \
      {"dump-input-file-list", 0, NULL, "print the inputs and their weights, and stop",            \
       .on = &(options).dump},                                                                     \
  {                                                                                                \
    "failure-mode", 0, "MODE", "for unreadable inputs (default: any)", .choice = &(failure_mode),  \
        .choices = pk_failure_mode_names                                                           \
  }

struct pk_merge_input {
  const char *path;
  uint64_t weight;
  bool is_from_folder;
  bool is_incomplete; // the merge could not read all of it
};

// Why a file in a folder is left out.
enum pk_skip_reason {
  PK_SKIP_OUTPUT,
  PK_SKIP_BACKUP,
  PK_SKIP_SECOND_NAME,
  PK_SKIP_OTHER_KIND,
  PK_SKIP_REASONS,
};

// Where a file was last met.
struct pk_sighting {
  const char *named_as; // by the user, or null
  uint32_t walk;        // the number of the operand whose folder held it, from 1; or 0
  uint32_t folder;      // the id in `files` of the folder right above it
};

struct pk_merge_inputs {
  const char *kind; // such as `sample profile`
  PK_VECTOR(struct pk_merge_input) list;
  struct pk_arena paths;
  const char *output; // the path that the merge writes, or null
  struct {
    size_t count;
    const char *first;
  } skipped[PK_SKIP_REASONS];

  struct pk_strpool *files;                // for pk_file_intern
  PK_VECTOR(struct pk_sighting) sightings; // by id in `files`
  uint32_t walks;
};

void pk_merge_inputs_cleanup(struct pk_merge_inputs *inputs);

// Lists the operands, then the weighted inputs, then those of the lists. A directory stands for the
// files below it, without hidden ones, backups and the output. It fails if there are none.
struct pk_error *pk_merge_inputs_list(struct pk_merge_inputs *inputs,
                                      const struct pk_merge_input_options *options,
                                      const struct pk_common_options *common);
// For --dump-input-file-list.
struct pk_error *pk_merge_inputs_dump(const struct pk_merge_inputs *inputs,
                                      const struct pk_common_options *common);
// Fails if the output would replace an input without holding all of it. `is_lossy` says that the
// output does not hold all of the sum.
struct pk_error *pk_merge_inputs_check_replacement(const struct pk_merge_inputs *inputs,
                                                   bool is_lossy);

// Whether the file's name has one of the extensions, which spaces separate. Any of its extensions
// counts, so that a.prof.bz2 and a.prof.1 have `prof`.
bool pk_has_any_extension(const char *path, const char *extensions);

// Counts a file for the note below. The path is borrowed.
void pk_merge_inputs_skip(struct pk_merge_inputs *inputs, enum pk_skip_reason reason,
                          const char *path);
// Says in one note what was left out of directories.
void pk_merge_inputs_report_skipped(const struct pk_merge_inputs *inputs);

#endif

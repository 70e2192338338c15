// Finds the files behind a recording's modules. A file is used only if it is the build that ran.
// Each is looked for when it is first needed, by any thread. Memory: the symbols of those files.
#ifndef PROFKIT_PERF_BINARIES_H
#define PROFKIT_PERF_BINARIES_H

#include "profkit/object/object.h"
#include "profkit/perf/recording.h"
#include "profkit/support/cli/options.h"

// A file that the user has named.
struct pk_perf_given_file {
  struct pk_input *input;
  struct pk_object *object;
};

// Where to look, besides the recorded paths. Starts as all zeros but for the first three.
struct pk_perf_search {
  struct pk_arguments executables;
  const char *symfs, *kallsyms; // may be null

  PK_VECTOR(struct pk_perf_given_file) given; // by executable
};

// Opens the executables.
struct pk_error *pk_perf_search_start(struct pk_perf_search *search);
void pk_perf_search_cleanup(struct pk_perf_search *search);

// Whether the file is the module's: by build id, or where the recording has none, by base name.
bool pk_perf_is_file_of(const struct pk_perf_module *module, const struct pk_perf_given_file *file);

// The address in the file of an offset in the module; false if no segment holds it.
bool pk_perf_file_address(const struct pk_perf_module *module, const struct pk_object *object,
                          uint64_t offset, uint64_t *address);

#endif

// The source files that a profile names, each read once. Memory: those that have been read.
#ifndef PROFKIT_LIB_ANALYSIS_VIEWS_SOURCE_FILES_H
#define PROFKIT_LIB_ANALYSIS_VIEWS_SOURCE_FILES_H

#include "profkit/model/functions.h"
#include "profkit/support/cli/options.h"

struct pk_source_file {
  struct pk_buffer text;
  struct pk_str_vector lines;
  struct pk_buffer problem; // why the text is missing or may be wrong, as a sentence; or empty
};

// Starts as all zeros but for the first three.
struct pk_source_files {
  const struct pk_functions *functions;
  struct pk_arguments folders; // to look in first, for ever shorter ends of a path
  const char *reference;       // a file that the sources cannot be newer than
  struct pk_idmap ids;
  PK_VECTOR(struct pk_source_file) files;
};

void pk_source_files_cleanup(struct pk_source_files *sources);

// `path` is a text. The result is valid until the next call, and its lines until the cleanup.
const struct pk_source_file *pk_find_source(struct pk_source_files *sources, uint32_t path);

#endif

// What a file's path hints at. Users rename and move files, so rows overrule it.
#ifndef PROFKIT_LIB_ROCM_INPUT_FILE_NAME_H
#define PROFKIT_LIB_ROCM_INPUT_FILE_NAME_H

#include "profkit/support/base/strpool.h"

// Texts are ids in the pool of names.
struct pk_roc_file_name {
  uint32_t folder;      // its absolute path
  uint32_t folder_name; // the last part of that
  uint32_t stem;        // the name without its extensions and a word such as `kernel_trace`
  uint64_t pid;         // the stem if that is a number, or else PK_ROC_NONE
  bool is_renamed;      // no profiler would have chosen it
};

struct pk_roc_file_name pk_roc_read_file_name(const char *path, struct pk_strpool *names);

// Without a last `.gz`, `.zst` or `.xz`.
struct pk_str pk_roc_unpacked_name(const char *path);

// Whether the name is that of a Perfetto trace or a tar archive. These are large, and would be
// unpacked only to be looked at.
bool pk_roc_names_timeline(const char *path);
bool pk_roc_names_archive(const char *path);

#endif

// Reads a file of PyTorch's or rocprofv3's JSON, or several that were joined, into tables.h.
#ifndef PROFKIT_LIB_ROCM_JSON_FILE_H
#define PROFKIT_LIB_ROCM_JSON_FILE_H

#include "tables.h"

// `file` has its `path`, `names` and `threads`, and is otherwise zeroed.
struct pk_error *pk_roc_json_read_file(struct pk_roc_json_file *file, struct pk_input *input);
// Warns of the events that gave no row.
void pk_roc_json_report(const struct pk_roc_json_file *file);
void pk_roc_json_file_cleanup(struct pk_roc_json_file *file);

void pk_roc_json_process_free(struct pk_roc_json_process *process);

#endif

// Tells the JSON of PyTorch's profiler and of rocprofv3 from any other, whatever the order of its
// keys. It reads up to a telling key or the first slices, and takes damage for another kind.
#ifndef PROFKIT_ROCM_INPUT_JSON_H
#define PROFKIT_ROCM_INPUT_JSON_H

#include "profkit/support/io/input.h"

// The input is UTF-8.
bool pk_roc_is_json_trace(const struct pk_input *input);
// Goes by the first bytes of an input alone.
bool pk_roc_starts_json_trace(struct pk_str head);
// Whether a regular file is one. If it is compressed, no more is unpacked than is needed.
bool pk_roc_holds_json_trace(const char *path);

// Whether a file's name, without that of its compression, ends in `.json`.
bool pk_roc_names_json(const char *path);

#endif

// PyTorch's traces are Chrome's trace events too, so two importers must agree on which reads them.
#ifndef PROFKIT_LIB_IMPORT_GPU_JSON_H
#define PROFKIT_LIB_IMPORT_GPU_JSON_H

#include "importer.h"
#include "profkit/rocm/input/json.h"

static inline bool pk_is_gpu_json(const struct pk_probe *probe) {
  return probe->input ? pk_roc_is_json_trace(probe->input) : pk_roc_starts_json_trace(probe->head);
}

#endif

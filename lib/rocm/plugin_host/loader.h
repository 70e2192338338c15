// The four functions of a plugin, which stays loaded until the program ends.
#ifndef PROFKIT_LIB_ROCM_PLUGIN_HOST_LOADER_H
#define PROFKIT_LIB_ROCM_PLUGIN_HOST_LOADER_H

#include "profkit/rocm/plugin/abi.h"
#include "profkit/support/base/error.h"

struct pk_plugin {
  __typeof__(&rocprofiler_plugin_initialize) initialize;
  __typeof__(&rocprofiler_plugin_write_buffer_records) write_buffer;
  __typeof__(&rocprofiler_plugin_write_record) write_record;
  __typeof__(&rocprofiler_plugin_finalize) finalize;
};

struct pk_error *pk_plugin_load(const char *path, struct pk_plugin *plugin);

#endif

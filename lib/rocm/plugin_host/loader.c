#include "loader.h"

#include <dlfcn.h>

static void *find(void *library, const char *name, struct pk_buffer *missing) {
  void *function = dlsym(library, name);
  if (!function)
    pk_put_format(missing, "%s%s", missing->size ? ", " : "", name);
  return function;
}

struct pk_error *pk_plugin_load(const char *path, struct pk_plugin *plugin) {
  // Without a slash, dlopen would search the system's folders.
  PK_AUTO(pk_buffer) file = {0};
  pk_put_format(&file, "%s%s", strchr(path, '/') ? "" : "./", path);
  // A host function that we lack is then an error now, and not a crash at its first call.
  void *library = dlopen(file.data, RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return pk_error_new("cannot load the plugin: %s", dlerror());
  PK_AUTO(pk_buffer) missing = {0};
  plugin->initialize = find(library, "rocprofiler_plugin_initialize", &missing);
  plugin->write_buffer = find(library, "rocprofiler_plugin_write_buffer_records", &missing);
  plugin->write_record = find(library, "rocprofiler_plugin_write_record", &missing);
  plugin->finalize = find(library, "rocprofiler_plugin_finalize", &missing);
  return missing.size ? pk_error_new("%s: the plugin lacks %s", path, missing.data) : NULL;
}

// A log's function ids as functions of the shared models.
// Memory: the symbols of the binaries in which a function was met.
#ifndef PROFKIT_LIB_XRAY_CONVERT_FUNCTIONS_H
#define PROFKIT_LIB_XRAY_CONVERT_FUNCTIONS_H

#include "profkit/symbolize/module.h"
#include "profkit/xray/convert/models.h"

// Starts as all zeros but for the first three.
struct pk_xray_functions {
  const struct pk_xray_recording *recording;
  struct pk_functions *functions;
  bool needs_files;

  // The first id that no map has, of the program and of a library; 0 if there is none.
  int32_t unknown_in_program, unknown_in_library;
  // By the number of the map, from when the first of its functions is met. A binary has a module,
  // and a YAML map a variant for each of its functions.
  struct pk_module *modules[PK_XRAY_OBJECTS];
  uint32_t *variants[PK_XRAY_OBJECTS];
  struct pk_buffer text;
};

void pk_xray_functions_cleanup(struct pk_xray_functions *functions);

// One without a name is called `#ID`.
uint32_t pk_xray_functions_add(struct pk_xray_functions *functions, int32_t id);
// For one that will be added soon.
void pk_xray_functions_prefetch(struct pk_xray_functions *functions, int32_t id);

// Fails if the program is not the one that wrote the logs, and says how to get the missing names.
struct pk_error *pk_xray_functions_check(const struct pk_xray_functions *functions);

#endif

// A plugin asks its host for names by calling functions that have no context. This is the state
// from which our host answers them.
#ifndef PROFKIT_LIB_ROCM_PLUGIN_HOST_FUNCTIONS_H
#define PROFKIT_LIB_ROCM_PLUGIN_HOST_FUNCTIONS_H

#include "profkit/support/base/strpool.h"

struct pk_host_facts {
  // A name's number is its id plus one. A kernel's id has that number in its low half.
  struct pk_strpool *names;
  size_t profiler_record_size;
};

// Null withdraws them.
void pk_host_publish(const struct pk_host_facts *facts);

#endif

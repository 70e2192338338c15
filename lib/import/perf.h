// The flags that the importers of perf recordings, `perf script` text and pprof share.
#ifndef PROFKIT_LIB_IMPORT_PERF_H
#define PROFKIT_LIB_IMPORT_PERF_H

#include "importer.h"
#include "profkit/perf/profile.h"
#include "profkit/support/base/diagnostics.h"

struct pk_perf_settings {
  struct pk_perf_search search;
  struct pk_arguments pids, commands;
  bool hides_inlined;
};

void pk_list_perf_filter_options(void *settings, struct pk_option_vector *options);

// From those flags and the shared ones. The provenance gets to know them.
struct pk_error *pk_start_perf_filter(struct pk_import *import, struct pk_perf_filter *filter,
                                      struct pk_provenance *provenance);

#endif

// A workload folder of rocprof-compute is one run, which was replayed in passes. Its files are
// known by their names:
//
//   pmc_perf.csv                    the passes joined, whose values go before all others
//   [results_]pmc_perf_N.csv        a pass
//   SQ_LEVEL_WAVES.csv and others   a pass with an accumulator; see counter_titles.h
//   sysinfo.csv                     the GPUs
//
// Any other table of dispatches or counters in it, or below it, is a copy or an analysis of these.
#ifndef PROFKIT_LIB_ROCM_RECORDINGS_WORKLOADS_H
#define PROFKIT_LIB_ROCM_RECORDINGS_WORKLOADS_H

#include "../input/sysinfo.h"
#include "sources.h"

struct pk_roc_workload {
  struct pk_roc_sysinfo sysinfo;
  const struct pk_roc_source *joined; // pmc_perf.csv, while the sources are being chosen
  bool has_passes;
};

// Whether the name is that of one of rocprof-compute's tables that hold no records. A user who
// names all files of a workload names these too.
bool pk_roc_names_workload_note(const char *path);

// Gives the files their workloads, puts each pmc_perf.csv first, and drops the copies.
struct pk_error *pk_roc_find_workloads(struct pk_roc_sources *sources, const char *output);

#endif

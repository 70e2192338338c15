// From a place in a recording's module to locations in a profile. Code that nothing names is one
// function for each module, such as `[libc.so.6]`. One thread at a time may use it.
#ifndef PROFKIT_LIB_PERF_PROFILE_NAMER_H
#define PROFKIT_LIB_PERF_PROFILE_NAMER_H

#include "../symbols/binaries.h"
#include "places.h"
#include "profkit/symbolize/module.h"

struct pk_perf_named_module {
  const char *name;
  struct pk_module *symbols;
  bool has_unnamed_code;
  uint64_t unnamed_weight; // of the samples that ended in such code
};

struct pk_perf_namer {
  struct pk_perf_binaries *binaries;
  struct pk_profile *profile;
  unsigned details;
  struct pk_perf_named_module *modules;
  uint64_t unmapped_weight, weight;
};

struct pk_perf_namer pk_perf_namer_start(struct pk_perf_binaries *binaries,
                                         struct pk_profile *profile, bool shows_inlined);
void pk_perf_namer_cleanup(struct pk_perf_namer *namer);

static inline bool pk_perf_namer_reads_source(const struct pk_perf_namer *namer) {
  return namer->details & (PK_KEEP_INLINING | PK_KEEP_LINES);
}

// Any thread may call these two at any time. The first gives a place that has the same locations,
// and stands for as many places as it can. The second does the slow part of naming ahead.
struct pk_perf_place pk_perf_coarsen_place(const struct pk_perf_namer *namer,
                                           struct pk_perf_place place);
void pk_perf_namer_prepare(const struct pk_perf_namer *namer, struct pk_perf_place place);

// Appends at least one location, outermost first. False if they only name the module.
bool pk_perf_name_place(struct pk_perf_namer *namer, struct pk_perf_place place,
                        struct pk_id_vector *locations);

// Counts a sample toward the shares that the report gives.
static inline void pk_perf_namer_count(struct pk_perf_namer *namer, struct pk_perf_place place,
                                       bool is_named, uint64_t weight) {
  namer->weight = pk_add_capped(namer->weight, weight);
  uint64_t *unnamed = pk_perf_is_mapped(place) ? &namer->modules[place.module].unnamed_weight
                                               : &namer->unmapped_weight;
  *unnamed = pk_add_capped(*unnamed, is_named ? 0 : weight);
}

// unnamed.c: says which files were missing, and what share they hold.
void pk_perf_report_unnamed(const struct pk_perf_namer *namer);

#endif

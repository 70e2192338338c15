// The parts of a sum that have rules of their own.
#ifndef PROFKIT_LIB_IPROF_MERGE_PARTS_H
#define PROFKIT_LIB_IPROF_MERGE_PARTS_H

#include "profkit/iprof/sum.h"

// Records, in records.c

// Adds a module's counts, and reports the records that do not fit under `name`.
void pk_iprof_add_module_to_sum(struct pk_iprof_sum *sum, const struct pk_iprof_module *module,
                                uint64_t weight, const char *name);

// Value sites, in sites.c. Both set `*overflow` if a count stops at its limit.

// Appends a copy of the pairs to the sum's sites.
void pk_iprof_store_site(struct pk_iprof_sum *sum, struct pk_iprof_pairs pairs, uint64_t weight,
                         bool *overflow);
void pk_iprof_merge_site(struct pk_iprof_sum *sum, uint32_t site, struct pk_iprof_pairs pairs,
                         uint64_t weight, bool *overflow);

// Temporal traces, in traces.c

void pk_iprof_add_traces(struct pk_iprof_sum *sum, const struct pk_iprof *profile, uint64_t weight);
// Drops those for which the reservoir has no room.
void pk_iprof_trim_traces(struct pk_iprof_sum *sum);

#endif

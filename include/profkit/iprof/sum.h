// Adds up instrumentation profiles, one after another. Memory: the result.
#ifndef PROFKIT_IPROF_SUM_H
#define PROFKIT_IPROF_SUM_H

#include "profkit/iprof/version.h"
#include "profkit/pgo/names.h"
#include "profkit/support/base/remap.h"
#include "profkit/support/base/strpool.h"

// A fair sample of the temporal traces: each gets a random key, and the least keys stay.
struct pk_iprof_reservoir {
  uint64_t size, max_length;
  uint64_t draws;
  struct pk_u64_vector keys; // by trace of the sum
};

#define PK_IPROF_DEFAULT_RESERVOIR {.size = 100, .max_length = 10000}

// How many records of one module, by its number, have gone into a record of the sum.
struct pk_iprof_repeats {
  uint32_t module, count;
};

// Starts as all zeros but for the first two.
struct pk_iprof_sum {
  struct pk_iprof_reservoir reservoir;
  bool keeps_vtable_names;

  struct pk_iprof profile; // with one module, once anything has been added
  struct pk_iprof_origin origin;
  uint64_t problems; // records that were not added in full

  struct pk_idmap records;                    // by a mix of name and hash
  uint64_t count_bound;                       // no counter or value count is larger
  PK_VECTOR(struct pk_iprof_repeats) repeats; // by record
  uint32_t module_count;
  struct pk_strpool *binary_ids, *vtable_names;
  struct pk_strpool *remapped_names;
  struct pk_remap new_names; // by old name; both are ids in that pool
  PK_VECTOR(struct pk_iprof_pair) scratch;
  bool has_advised[2]; // after a mismatch of counters, and of sites
};

void pk_iprof_sum_cleanup(struct pk_iprof_sum *sum);

// Renames the functions of all later inputs.
struct pk_error *pk_iprof_sum_read_remapping(struct pk_iprof_sum *sum, const char *path);

// Adds all of a profile, or fails and adds nothing. Records that do not fit are reported under
// `name`. The profile's tables get a plan, which ties them to this sum, and their names may move
// into its memory.
struct pk_error *pk_iprof_sum_add(struct pk_iprof_sum *sum, struct pk_iprof *profile,
                                  uint64_t weight, const char *name);

// The record of the same name and hash, or null.
const struct pk_iprof_record *pk_iprof_sum_find(const struct pk_iprof_sum *sum,
                                                const struct pk_iprof_record *record);

// Puts the largest counts of each site of a sum first.
void pk_iprof_sort_sites(struct pk_iprof_module *module);

// Makes the sum ready to be written; nothing can be added or found afterwards. `is_sparse` drops
// the functions that never ran.
struct pk_error *pk_iprof_sum_finish(struct pk_iprof_sum *sum, struct pk_name_filter *filter,
                                     bool is_sparse);

#endif

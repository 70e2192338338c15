// The names of kernels, operations and counters: asked of the host, and made into CSV fields once.
// Memory: the distinct names.
#ifndef PROFKIT_LIB_ROCM_PLUGIN_NAMES_H
#define PROFKIT_LIB_ROCM_PLUGIN_NAMES_H

#include "profkit/rocm/plugin/abi.h"
#include "profkit/support/base/arena.h"
#include "profkit/support/base/buffer.h"
#include "profkit/support/base/idmap.h"
#include "profkit/support/base/strpool.h"

struct pk_kernel_name {
  struct pk_str field;
  uint32_t id;    // from 1
  bool is_wanted; // by ROCPROFILER_KERNEL_FILTER
};

struct pk_field_cache {
  struct pk_idmap keys;
  PK_VECTOR(struct pk_str) fields;
};

struct pk_record_names {
  // The host's functions; null if it lacks one.
  __typeof__(&rocprofiler_query_kernel_info) query_kernel;
  __typeof__(&rocprofiler_query_tracer_operation_name) query_operation;
  __typeof__(&rocprofiler_query_counter_info) query_counter;

  struct pk_str kernel_filter, requested_counters; // words
  bool truncates_kernels;

  struct pk_strpool *symbols;
  PK_VECTOR(struct pk_kernel_name) kernels; // by id in `symbols`
  struct pk_field_cache operations, counters;
  struct pk_arena strings;
};

// Reads ROCPROFILER_KERNEL_FILTER, ROCPROFILER_TRUNCATE_KERNEL_PATH and ROCPROFILER_COUNTERS.
void pk_record_names_start(struct pk_record_names *names);
void pk_record_names_cleanup(struct pk_record_names *names);

// A field is followed by a NUL. What the host cannot name is `unknown kernel`, `operation N` or
// `counter N`.
struct pk_kernel_name pk_name_kernel(struct pk_record_names *names, uint64_t kernel);
struct pk_kernel_name pk_name_kernel_symbol(struct pk_record_names *names, const char *symbol);
struct pk_str pk_name_operation(struct pk_record_names *names, uint32_t domain, uint32_t operation);
struct pk_str pk_name_counter(struct pk_record_names *names, uint64_t session, uint64_t counter);

// Appends each counter of ROCPROFILER_COUNTERS that no record has had, after a blank.
void pk_list_absent_counters(const struct pk_record_names *names, struct pk_buffer *out);

#endif

// The JSON of rocprofv3: {"rocprofiler-sdk-tool": [PROCESS, ...]}. A process has arrays of records,
// which rocprofv3_records.c reads, and lists in which rocprofv3_lookups.c finds what their ids
// mean. Memory: the kernel symbols, and an entry for each roctx message.
#ifndef PROFKIT_LIB_ROCM_JSON_ROCPROFV3_H
#define PROFKIT_LIB_ROCM_JSON_ROCPROFV3_H

#include "tables.h"

#define PK_ROCPROFV3_KEY "rocprofiler-sdk-tool"

// Reads the array of processes.
void pk_rocprofv3_read(struct pk_roc_json_file *file, struct pk_json_walk *walk);

// Passes the value of a process's key, unless that holds records.
void pk_rocprofv3_read_lookups(struct pk_roc_json_file *file, struct pk_roc_json_process *process,
                               struct pk_str key, struct pk_json_walk *walk);
struct pk_rocprofv3_lookups *pk_rocprofv3_lookups_new(void);
void pk_rocprofv3_lookups_free(struct pk_rocprofv3_lookups *lookups);

// The slot of a stored row that has its external correlation id.
#define PK_ROCPROFV3_EXTERNAL_ID PK_ROLE_RANGE_ID

// Stored rows have ids in place of texts: the kernel's in PK_ROLE_NAME, the kind's in
// PK_ROLE_DOMAIN, and in the other slots that of the operation, agent or counter. This gives them
// with their texts.
struct pk_error *pk_rocprofv3_read_rows(const struct pk_roc_json_scan *scan);

// Passes {"handle": N}, or a bare number.
static inline uint64_t pk_rocprofv3_handle(struct pk_json_cursor *cursor) {
  if (pk_json_peek(cursor) != '{')
    return pk_roc_json_number(cursor);
  uint64_t handle = PK_ROC_NONE;
  PK_JSON_FOR_EACH_MEMBER (key, cursor) {
    uint64_t number = pk_roc_json_number(cursor);
    handle = PK_JSON_IS(key, "handle") ? number : handle;
  }
  return handle;
}

#endif

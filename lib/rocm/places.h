// The hosts, processes and devices of an input. A host is a database's host name, or a folder.
#ifndef PROFKIT_LIB_ROCM_PLACES_H
#define PROFKIT_LIB_ROCM_PLACES_H

#include "profkit/rocm/trace.h"
#include "profkit/support/strpool.h"

enum { PK_ROC_DEVICE_LIMIT = 1000 }; // per host

struct pk_roc_host {
  uint32_t name;
  bool has_processes;
  PK_VECTOR(uint32_t) devices;
};

struct pk_roc_places {
  struct pk_strpool *names;
  struct pk_idmap host_ids, run_ids, scope_ids, process_ids, pid_ids, device_spellings;
  PK_VECTOR(struct pk_roc_host) hosts;
  PK_VECTOR(struct pk_roc_process) processes;
  PK_VECTOR(struct pk_roc_device) devices;
  PK_VECTOR(uint32_t) device_by_spelling;
  size_t hosts_with_processes;
  bool has_too_many_devices;
};

void pk_roc_places_cleanup(struct pk_roc_places *places);

// These find or add. Their texts are ids in `names`.
uint32_t pk_roc_find_host(struct pk_roc_places *places, uint32_t name);

// `origin` tells runs of a host apart. `guid` may be PK_NO_ID.
uint32_t pk_roc_find_process(struct pk_roc_places *places, uint32_t host, uint32_t origin,
                             uint32_t guid, uint64_t pid);

// The spelling is `2`, `Agent 2` or `GPU 0`; PK_NO_ID gives the host's unnamed device.
uint32_t pk_roc_find_device(struct pk_roc_places *places, uint32_t host, uint32_t spelling);
uint32_t pk_roc_find_node(struct pk_roc_places *places, uint32_t host, uint64_t node);

// Whether `spelling`, perhaps with the host and a slash before it, names the device.
bool pk_roc_is_device(const struct pk_roc_places *places, uint32_t device, struct pk_str spelling);

struct pk_str pk_roc_short_host_name(const struct pk_roc_places *places, uint32_t host);

#endif

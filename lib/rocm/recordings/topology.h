// The hosts, processes and devices of an input. A device is known by its host and node id.
#ifndef PROFKIT_LIB_ROCM_RECORDINGS_TOPOLOGY_H
#define PROFKIT_LIB_ROCM_RECORDINGS_TOPOLOGY_H

#include "profkit/rocm/trace/trace.h"
#include "profkit/support/base/strpool.h"

enum { PK_ROC_DEVICE_LIMIT = 1000 }; // per host

struct pk_roc_host {
  uint32_t name;
  bool has_processes;
  PK_VECTOR(uint32_t) devices;
};

struct pk_roc_topology {
  struct pk_strpool *names;
  struct pk_idmap host_ids, process_ids, pid_ids, device_spellings;
  PK_VECTOR(struct pk_roc_host) hosts;
  PK_VECTOR(struct pk_roc_process) processes;
  PK_VECTOR(struct pk_roc_device) devices;
  PK_VECTOR(uint32_t) device_by_spelling;
  size_t hosts_with_processes;
  bool has_too_many_devices;
};

void pk_roc_topology_cleanup(struct pk_roc_topology *topology);

struct pk_roc_recording;

// Adds the devices in the recording's table.
void pk_roc_describe_devices(struct pk_roc_topology *topology,
                             const struct pk_roc_recording *recording);

// These find or add. `pid` is that in the row, if any.
uint32_t pk_roc_find_process(struct pk_roc_topology *topology,
                             const struct pk_roc_recording *recording, uint64_t pid);
// The spelling is a text as in the recording's rows: `2`, `Agent 2` or `GPU 0`. PK_NO_ID gives the
// host's unnamed device.
uint32_t pk_roc_find_device(struct pk_roc_topology *topology,
                            const struct pk_roc_recording *recording, uint32_t spelling);
uint32_t pk_roc_find_unnamed_device(struct pk_roc_topology *topology, uint32_t host);

// Gives the word before the number, which is empty for a node's own number.
bool pk_roc_split_spelling(struct pk_str spelling, struct pk_str *type, uint64_t *number);

// Whether `spelling`, perhaps with the host and a slash before it, names the device.
bool pk_roc_is_device(const struct pk_roc_topology *topology, uint32_t device,
                      struct pk_str spelling);

struct pk_str pk_roc_short_host_name(const struct pk_roc_topology *topology, uint32_t host);

#endif

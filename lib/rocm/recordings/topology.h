// The hosts, processes and devices of an input. A device is known by its host and node id.
// Memory: these, and each way in which a recording spells a device.
#ifndef PROFKIT_LIB_ROCM_RECORDINGS_TOPOLOGY_H
#define PROFKIT_LIB_ROCM_RECORDINGS_TOPOLOGY_H

#include "profkit/rocm/trace/trace.h"
#include "recordings.h"

struct pk_roc_host {
  uint32_t name;
  bool has_processes;
  struct pk_id_vector devices;
};

struct pk_roc_topology {
  struct pk_strpool *names;
  struct pk_idmap host_ids, process_ids, pid_ids, device_spellings;
  PK_VECTOR(struct pk_roc_host) hosts;
  PK_VECTOR(struct pk_roc_process) processes;
  PK_VECTOR(struct pk_roc_device) devices;
  struct pk_id_vector device_by_spelling;
  struct pk_idmap process_names; // by host, pid and rank
  struct pk_id_vector namesakes; // by those: how many processes have them
  size_t hosts_with_processes, pytorch_recordings;
  bool has_too_many_devices;
};

void pk_roc_topology_cleanup(struct pk_roc_topology *topology);

// Adds the devices in the recording's table.
void pk_roc_describe_devices(struct pk_roc_topology *topology,
                             const struct pk_roc_recording *recording);

// Counts the recording's host among those with processes, unless it has only a device table.
void pk_roc_expect_processes(struct pk_roc_topology *topology,
                             const struct pk_roc_recording *recording);

// These find or add. `pid` is that in the row, if any.
uint32_t pk_roc_find_process(struct pk_roc_topology *topology,
                             const struct pk_roc_recording *recording, uint64_t pid);
// The spelling is a text as in the recording's rows: `2`, `Agent 2` or `GPU 0`. PK_NO_ID gives the
// host's unnamed device.
uint32_t pk_roc_find_device(struct pk_roc_topology *topology,
                            const struct pk_roc_recording *recording, uint32_t spelling);
uint32_t pk_roc_find_unnamed_device(struct pk_roc_topology *topology, uint32_t host);

// Its rank, or else its pid.
void pk_roc_put_process_name(struct pk_buffer *out, const struct pk_roc_topology *topology,
                             uint32_t process);

// Whether `spelling`, perhaps with the host and a slash before it, names the device.
bool pk_roc_is_device(const struct pk_roc_topology *topology, uint32_t device,
                      struct pk_str spelling);

struct pk_str pk_roc_short_host_name(const struct pk_roc_topology *topology, uint32_t host);

#endif

// The arrows from API calls to their targets: the kernels and copies that they launch. A call and
// its targets share an id. Memory: about two bytes per id, and more for an id with several targets.
#ifndef PROFKIT_LIB_ROCM_TRACE_FLOWS_H
#define PROFKIT_LIB_ROCM_TRACE_FLOWS_H

#include "profkit/model/timeline.h"

struct pk_roc_flow_block {
  uint64_t has_target, has_begun; // a bit per id
  uint64_t first_flow;            // of those reserved for the block; 0 until one is needed
};

struct pk_roc_fan {
  uint64_t targets, next_flow;
};

// All zeros is empty.
struct pk_roc_flows {
  struct pk_idmap block_ids, fan_ids;
  PK_VECTOR(struct pk_roc_flow_block) blocks; // of 64 ids
  PK_VECTOR(struct pk_roc_fan) fans;          // the ids that have several targets
  uint64_t count;
};

void pk_roc_flows_add_target(struct pk_roc_flows *flows, uint64_t id);
// Once all targets are added, these append the arguments of each call and target as it begins. A
// target that begins before its call has no flow.
void pk_roc_flows_begin_call(struct pk_roc_flows *flows, uint64_t id,
                             struct pk_event_arguments *arguments);
void pk_roc_flows_begin_target(struct pk_roc_flows *flows, uint64_t id,
                               struct pk_event_arguments *arguments);
void pk_roc_flows_cleanup(struct pk_roc_flows *flows);

#endif

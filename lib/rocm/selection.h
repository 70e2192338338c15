// The filters that all reports share.
#ifndef PROFKIT_LIB_ROCM_SELECTION_H
#define PROFKIT_LIB_ROCM_SELECTION_H

#include "places.h"
#include "profkit/support/pattern.h"
#include "profkit/support/sort.h"

// A set of correlation ids. They are dense, so 64 share an entry.
struct pk_roc_id_set {
  struct pk_idmap blocks;
  PK_VECTOR(uint64_t) bits;
};

// Distinct for all scopes and ids that occur in practice.
static inline uint64_t pk_roc_scoped_id(uint32_t scope, uint64_t id) {
  return id + ((uint64_t)scope << 40);
}

static inline void pk_roc_id_set_add(struct pk_roc_id_set *set, uint64_t id) {
  uint32_t block = pk_idmap_intern(&set->blocks, id / 64);
  PK_COVER(set->bits, block);
  set->bits.data[block] |= UINT64_C(1) << id % 64;
}

static inline bool pk_roc_id_set_has(const struct pk_roc_id_set *set, uint64_t id) {
  uint32_t block = pk_idmap_find(&set->blocks, id / 64);
  return block != PK_NO_ID && set->bits.data[block] >> id % 64 & 1;
}

static inline void pk_roc_id_set_cleanup(struct pk_roc_id_set *set) {
  pk_idmap_cleanup(&set->blocks);
  free(set->bits.data);
}

// Numbers the threads of all processes. A process's own lane has the thread PK_ROC_NONE.
struct pk_roc_lanes {
  struct pk_idmap threads, lanes;
};

static inline uint32_t pk_roc_lane(struct pk_roc_lanes *lanes, uint32_t process, uint64_t thread) {
  return pk_idmap_intern(&lanes->lanes, pk_pair(process, pk_idmap_intern(&lanes->threads, thread)));
}

static inline void pk_roc_lanes_cleanup(struct pk_roc_lanes *lanes) {
  pk_idmap_cleanup(&lanes->threads);
  pk_idmap_cleanup(&lanes->lanes);
}

struct pk_roc_window {
  uint64_t from, to;
};

// By start; each value is the latest end so far.
struct pk_roc_spans {
  struct pk_keyed *data;
  size_t size, capacity;
};

struct pk_roc_selection {
  unsigned filters; // those in use
  struct pk_pattern *pattern;
  PK_VECTOR(int8_t) name_verdicts, device_verdicts; // 0 until known, then 1 or -1
  PK_VECTOR(struct pk_str) devices;
  PK_VECTOR(struct pk_roc_window) windows; // by host

  uint32_t range_name;
  struct pk_roc_lanes lanes;
  PK_VECTOR(struct pk_roc_spans) ranges; // by lane
  struct pk_roc_id_set calls_in_range;
};

// Scans the trace for what the filters need.
struct pk_error *pk_roc_selection_start(struct pk_roc_trace *trace,
                                        const struct pk_roc_options *options);
void pk_roc_selection_cleanup(struct pk_roc_selection *selection);

bool pk_roc_selects(struct pk_roc_trace *trace, const struct pk_roc_event *event,
                    unsigned ignored_filters);

// The part of the event that lies between --from and --to.
struct pk_roc_window pk_roc_clip(const struct pk_roc_trace *trace,
                                 const struct pk_roc_event *event);

#endif

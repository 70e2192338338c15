// Places in a recording's modules, numbered from 0 in order of first appearance.
#ifndef PROFKIT_LIB_PERF_PROFILE_PLACES_H
#define PROFKIT_LIB_PERF_PROFILE_PLACES_H

#include "profkit/support/base/idmap.h"

// These stand for a module: for an address that no map holds, and for the root of cut stacks.
#define PK_PERF_NO_USER_MAP PK_NO_ID
#define PK_PERF_NO_KERNEL_MAP (PK_NO_ID - 1)
#define PK_PERF_CUT (PK_NO_ID - 2)

struct pk_perf_place {
  uint64_t offset;
  uint32_t module;
};

static inline bool pk_perf_is_mapped(struct pk_perf_place place) {
  return place.module < PK_PERF_CUT;
}

// All zeros is empty.
struct pk_perf_places {
  PK_VECTOR(struct pk_perf_place) list;
  struct pk_idmap keys;
};

static inline void pk_perf_places_cleanup(struct pk_perf_places *places) {
  free(places->list.data);
  pk_idmap_cleanup(&places->keys);
}

// A place whose key another one has taken gets the next that is free.
static inline uint32_t pk_perf_number_place(struct pk_perf_places *places,
                                            struct pk_perf_place place) {
  for (uint64_t key = place.offset + place.module * UINT64_C(0xd6e8feb86659fd93);; key++) {
    uint32_t id = pk_idmap_intern(&places->keys, key);
    if (id == places->list.size)
      PK_PUSH(places->list, place);
    if (places->list.data[id].offset == place.offset &&
        places->list.data[id].module == place.module)
      return id;
  }
}

#endif

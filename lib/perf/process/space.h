// One address space. Nothing is ever unmapped in a recording, and a new map hides what it overlaps,
// so the maps are only ever appended to, and a view is a number of them.
// Memory: n log n for n maps, however they overlap.
#ifndef PROFKIT_LIB_PERF_PROCESS_SPACE_H
#define PROFKIT_LIB_PERF_PROCESS_SPACE_H

#include "profkit/perf/processes.h"

struct pk_perf_space {
  struct pk_perf_view inherited; // from the parent, as it was at the fork
  unsigned depth;                // how many spaces it inherits from
  PK_VECTOR(struct pk_perf_map) maps;
  PK_VECTOR(struct pk_keyed) moments; // by map

  // A segment tree over the stretches between the maps' ends. Node i lists, oldest first, the maps
  // members[starts[i]] up to members[starts[i + 1]], which cover all of it.
  PK_VECTOR(struct pk_keyed) bounds;
  uint32_t *starts, *members;
};

// Call this after the last map, and before the first lookup.
void pk_perf_space_index(struct pk_perf_space *space);
void pk_perf_space_free(struct pk_perf_space *space);

#endif

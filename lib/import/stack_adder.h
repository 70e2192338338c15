// Finds the nodes for an input that spells out whole stacks. What a stack shares with the one
// before costs no lookup, and the lookups for the rest are fetched ahead. Memory: the deepest
// stack.
#ifndef PROFKIT_LIB_IMPORT_STACK_ADDER_H
#define PROFKIT_LIB_IMPORT_STACK_ADDER_H

#include "profkit/model/profile.h"

// The name of the one frame that stands for an empty stack.
#define PK_NO_STACK "[no stack]"

// Starts as all zeros.
struct pk_stack_adder {
  struct pk_id_vector locations;   // the reader puts the next stack here, root first
  PK_VECTOR(struct pk_path) paths; // of the last stack: the empty one, and then one per frame
};

static inline void pk_stack_adder_cleanup(struct pk_stack_adder *adder) {
  pk_id_vector_cleanup(&adder->locations);
  free(adder->paths.data);
}

// Finds or adds the leaf. `root` is from pk_profile_add_labels, or PK_NO_ID.
static inline uint32_t pk_add_stack(struct pk_stack_adder *adder, struct pk_profile *profile,
                                    uint32_t root) {
  const struct pk_id_vector *locations = &adder->locations;
  struct pk_path empty = pk_profile_root_path(profile, root);
  if (!adder->paths.size || adder->paths.data[0].node != empty.node) {
    adder->paths.size = 0;
    PK_PUSH(adder->paths, empty);
  }
  size_t shared = 0, limit = PK_MIN(locations->size, adder->paths.size - 1);
  while (shared < limit && pk_calltree_name(&profile->tree, adder->paths.data[shared + 1].node) ==
                               locations->data[shared])
    shared++;
  adder->paths.size = shared + 1;

  struct pk_path path = PK_LAST(adder->paths);
  uint64_t hash = path.hash;
  for (size_t i = shared; i < locations->size; i++) {
    hash = pk_path_hash_push(hash, locations->data[i]);
    pk_calltree_prefetch(&profile->tree, hash);
  }
  for (size_t i = shared; i < locations->size; i++) {
    path = pk_calltree_child(&profile->tree, path, locations->data[i]);
    PK_PUSH(adder->paths, path);
  }
  return path.node;
}

#endif

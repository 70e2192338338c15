// The distinct stacks of places, with their weights. Samples are added up in it while debug
// information is still being unpacked; then each place is named once, and each stack moves into the
// profile once. Memory: the places, and the stacks since the last move.
#ifndef PROFKIT_LIB_PERF_PROFILE_PLACE_TREE_H
#define PROFKIT_LIB_PERF_PROFILE_PLACE_TREE_H

#include "batch.h"

// Its locations are a range of the tree's.
struct pk_perf_named_place {
  uint32_t begin, end;
  bool is_named;
};

// Starts as all zeros but for the first three.
struct pk_perf_place_tree {
  struct pk_perf_namer *namer;
  uint32_t chosen_column; // whose shares the namer counts
  unsigned threads;

  struct pk_perf_places places;
  struct pk_calltree stacks;               // its root sets are the profile's
  PK_VECTOR(struct pk_u64_vector) weights; // by column and node
  uint64_t cut_weight;
  uint64_t rootless_weight; // of stacks that have one frame, or start at an address in no map

  PK_VECTOR(struct pk_perf_named_place) names; // by place
  struct pk_id_vector locations;

  // While a batch is added: each slot's path, and the hash of each frame's.
  struct pk_u64_vector slot_hashes[PK_PERF_SLOTS], frame_hashes;
  struct pk_id_vector slot_nodes[PK_PERF_SLOTS];
};

void pk_perf_place_tree_cleanup(struct pk_perf_place_tree *tree);

// `ids` gives the tree's number for each place of the batch, and is kept with the batch.
struct pk_error *pk_perf_place_tree_add(struct pk_perf_place_tree *tree,
                                        struct pk_perf_batch *batch, struct pk_id_vector *ids);

// Moves the stacks into the namer's profile. Adding does so too, when they have become many.
struct pk_error *pk_perf_place_tree_move(struct pk_perf_place_tree *tree);

#endif

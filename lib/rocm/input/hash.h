// Makes one key of several numbers, for a pk_idmap.
#ifndef PROFKIT_LIB_ROCM_INPUT_HASH_H
#define PROFKIT_LIB_ROCM_INPUT_HASH_H

#include <stdint.h>

// The sum of this over a set stands for the set, in whatever order it comes.
static inline uint64_t pk_roc_hash(uint64_t value) {
  uint64_t mixed = (value + 1) * UINT64_C(0x9e3779b97f4a7c15);
  return (mixed ^ mixed >> 31) * UINT64_C(0xbf58476d1ce4e5b9);
}

static inline uint64_t pk_roc_hash_pair(uint64_t first, uint64_t second) {
  return pk_roc_hash(pk_roc_hash(first) ^ second);
}

#endif

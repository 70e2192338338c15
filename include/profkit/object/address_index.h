// Finds an address among sorted ones, in constant time where they are spread evenly. All zeros is
// empty. Memory: 20 bytes for each address.
#ifndef PROFKIT_OBJECT_ADDRESS_INDEX_H
#define PROFKIT_OBJECT_ADDRESS_INDEX_H

#include "profkit/support/base/sort.h"

struct pk_address_index {
  PK_VECTOR(struct pk_keyed) addresses; // ascending; the values are the user's
  // The addresses' span is cut into slices of 2^slice_bits bytes; this counts those before each.
  uint32_t *slice_starts;
  unsigned slice_bits;
};

// Call this once the addresses have been added.
void pk_address_index_finish(struct pk_address_index *index);
void pk_address_index_cleanup(struct pk_address_index *index);

// How many are at or below the address.
static inline size_t pk_count_addresses_up_to(const struct pk_address_index *index,
                                              uint64_t address) {
  const struct pk_keyed *sorted = index->addresses.data;
  if (!index->addresses.size || address < sorted->key)
    return 0;
  size_t slice = PK_MIN((address - sorted->key) >> index->slice_bits, index->addresses.size);
  const uint32_t *start = &index->slice_starts[slice];
  return *start + pk_count_keys_up_to(sorted + *start, start[1] - *start, address);
}

#endif

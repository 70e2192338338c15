#include "profkit/object/address_index.h"

void pk_address_index_finish(struct pk_address_index *index) {
  size_t count = index->addresses.size;
  if (!count)
    return;
  uint64_t low = index->addresses.data->key;
  while ((PK_LAST(index->addresses).key - low) >> index->slice_bits > count)
    index->slice_bits++;
  index->slice_starts = PK_NEW(uint32_t, count + 2);
  PK_FOR_EACH (address, index->addresses)
    index->slice_starts[((address->key - low) >> index->slice_bits) + 1]++;
  for (size_t slice = 0; slice <= count; slice++)
    index->slice_starts[slice + 1] += index->slice_starts[slice];
}

void pk_address_index_cleanup(struct pk_address_index *index) {
  free(index->addresses.data);
  free(index->slice_starts);
}

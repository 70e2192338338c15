// An indexed profile, which compilers and llvm-cov read. All is little-endian, and u64 unless it
// says otherwise. A number in brackets is the first version with that.
//
//   file     header summary [cs_summary] chain... pad8 table ids[9] vtable_names[12] [traces[10]]
//   header   magic version 0 0, and the offsets table memprof[8] ids[9] traces[10] vtable_names[12]
//   summary  fields cutoffs, that many fields, and {cutoff value count}...
//   chain    u16:names {md5 name_size data_size name record...}...
//   record   hash counters counter... bitmap_size[11] bitmap_byte...[11] value_block
//   table    buckets names chain_offset...
//   ids, vtable_names   size bytes pad8
//   traces   traces stream_size {weight length md5...}...
#ifndef PROFKIT_LIB_IPROF_FORMAT_INDEXED_H
#define PROFKIT_LIB_IPROF_FORMAT_INDEXED_H

#include "formats.h"
#include "profkit/iprof/write.h"

enum pk_indexed_offset {
  PK_INDEXED_TABLE,
  PK_INDEXED_MEMPROF,
  PK_INDEXED_IDS,
  PK_INDEXED_TRACES,
  PK_INDEXED_VTABLE_NAMES,
  PK_INDEXED_OFFSETS
};

enum { PK_INDEXED_FIXED_HEADER_SIZE = 32, PK_INDEXED_NAME_HEADER_SIZE = 24 };

static inline size_t pk_indexed_count_offsets(uint32_t version) {
  return 1U + (version >= PK_IPROF_SINCE_MEMPROF) + (version >= PK_IPROF_SINCE_BINARY_IDS) +
         (version >= PK_IPROF_SINCE_TRACES) + (version >= PK_IPROF_SINCE_VTABLES);
}

// The orders below come from LLVM's hash tables. No consumer needs them, but equal bytes do.

// The records of one name, which follow each other in a finished sum.
struct pk_indexed_name {
  uint32_t first_record, record_count;
};

// The names in the order of the file, for the caller to free.
struct pk_indexed_order {
  struct pk_indexed_name *names;
  size_t name_count, bucket_count;
};

struct pk_indexed_order pk_indexed_order_names(const struct pk_iprof_table *table);
// Fills `order` with 0 to count - 1.
void pk_indexed_order_records(const struct pk_iprof_record *records, uint32_t count, bool as_llvm18,
                              uint32_t *order);
// For the caller to free.
uint32_t *pk_indexed_order_vtables(const struct pk_str_vector *names);

#endif

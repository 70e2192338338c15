// The binary and extbinary formats. Numbers are ULEB128 unless said, and a name is its index.
//   binary     magic version summary names {head frame}...
//   extbinary  magic version count:u64 {type:u64 flags:u64 offset:u64 size:u64}... sections
//   frame      name total count {line discriminator samples count {name samples}...}...
//              count {line discriminator frame}... [count {line discriminator count {name
//              samples}...}...]
#ifndef PROFKIT_LIB_SPROF_FORMAT_BINARY_H
#define PROFKIT_LIB_SPROF_FORMAT_BINARY_H

#include <stdint.h>

// The magic number's low byte is the format.
#define PK_SPROF_MAGIC UINT64_C(0x5350524f46343200)
enum { PK_SPROF_COMPACT_TAG = 2, PK_SPROF_EXTBINARY_TAG = 4, PK_SPROF_BINARY_TAG = 0xff };
enum { PK_SPROF_VERSION = 103, PK_SPROF_SECTION_HEADER_SIZE = 32 };

enum pk_sprof_section {
  PK_SPROF_SUMMARY = 1,
  PK_SPROF_NAMES = 2,       // count {text NUL}..., or hashes
  PK_SPROF_SYMBOL_LIST = 3, // {text NUL}...
  PK_SPROF_OFFSETS = 4,     // count {key offset}...
  PK_SPROF_METADATA =
      5, // {key [checksum] [attributes] [count {line discriminator metadata}...]}...
  PK_SPROF_CONTEXTS = 6, // count {count {name line discriminator}...}...
  PK_SPROF_FRAMES = 32,  // {head frame}...
};

// A compressed section is its raw size, its packed size and a zlib stream.
#define PK_SPROF_COMPRESSED UINT64_C(1)
#define PK_SPROF_FLAT UINT64_C(2)

#define PK_SPROF_SUMMARY_PARTIAL (UINT64_C(1) << 32)
#define PK_SPROF_SUMMARY_CONTEXT (UINT64_C(2) << 32)
#define PK_SPROF_SUMMARY_FLOW_SENSITIVE (UINT64_C(4) << 32)
#define PK_SPROF_SUMMARY_PREINLINED (UINT64_C(16) << 32)
#define PK_SPROF_SUMMARY_VTABLES (UINT64_C(32) << 32)
#define PK_SPROF_NAMES_MD5 (UINT64_C(1) << 32)
#define PK_SPROF_NAMES_FIXED_SIZE (UINT64_C(2) << 32)
#define PK_SPROF_NAMES_UNIQUE_SUFFIX (UINT64_C(4) << 32)
#define PK_SPROF_OFFSETS_ORDERED (UINT64_C(1) << 32)
#define PK_SPROF_METADATA_CHECKSUMS (UINT64_C(1) << 32)
#define PK_SPROF_METADATA_ATTRIBUTES (UINT64_C(2) << 32)

#endif

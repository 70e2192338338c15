// Flight data recorder mode: a series of buffers, each of one thread.
//   function  8 bytes: (function << 4 | kind << 1):u32 delta:u32
//   metadata  16 bytes: (kind << 1 | 1):u8, then the fields below
#ifndef PROFKIT_LIB_XRAY_LOG_FDR_H
#define PROFKIT_LIB_XRAY_LOG_FDR_H

#include "source.h"

enum { PK_FDR_FUNCTION_SIZE = 8, PK_FDR_METADATA_SIZE = 16 };

enum pk_fdr_kind {
  PK_FDR_NEW_BUFFER,    // thread:i32
  PK_FDR_END_OF_BUFFER, // v1 only
  PK_FDR_NEW_CPU,       // cpu:u16 tsc:u64
  PK_FDR_TSC_WRAP,      // tsc:u64
  PK_FDR_WALL_TIME,     // seconds:u64 microseconds:u32
  PK_FDR_CUSTOM_EVENT,  // size:i32, then up to v4 tsc:u64, in v4 cpu:u16, in v5 delta:i32; payload
  PK_FDR_ARGUMENT,      // value:u64
  PK_FDR_EXTENTS,       // size:u64, of the rest of the buffer
  PK_FDR_TYPED_EVENT,   // size:i32 delta:i32 type:u16; payload
  PK_FDR_PROCESS,       // process:i32
  PK_FDR_FUNCTION = 128,
};

static inline unsigned pk_fdr_kind(const char *record) {
  return record[0] & 1 ? (uint8_t)record[0] >> 1 : PK_FDR_FUNCTION;
}

// With the payload. The first 16 bytes must be readable.
static inline uint64_t pk_fdr_record_size(const char *record) {
  unsigned kind = pk_fdr_kind(record);
  if (kind == PK_FDR_FUNCTION)
    return PK_FDR_FUNCTION_SIZE;
  bool has_payload = kind == PK_FDR_CUSTOM_EVENT || kind == PK_FDR_TYPED_EVENT;
  return PK_FDR_METADATA_SIZE + (uint64_t)(has_payload ? pk_le32(record + 1) : 0);
}

// After its end record a v1 buffer is padded to the header's size, unless the next follows at once.
struct pk_error *pk_fdr_skip_padding(struct pk_reader *reader, uint64_t buffer_start);

pk_xray_decoder pk_xray_decode_fdr;

#endif

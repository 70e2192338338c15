// GCC's AutoFDO format. Numbers are u32, and counts u64. What is in brackets is in version 3 only.
//   file       "adcg" version 0 [summary] names functions modules working-set
//   summary    tag sum max max-head counts functions rows:u64 {cutoff min-count counts}...
//   names      tag length [files {string}...] names {string [file]}...
//   functions  tag length functions {head [timestamp:u64] frame}...
//   frame      name lines inlinees {location callees count {7 name:u64 count}...}...
//              {location frame}...
// A string is its size and its text with a NUL. Versions 2 and 3 give the size in bytes; the others
// pad the text and give it in words. A location is line << 16 | discriminator. Totals are not
// stored, and lengths are not reliable. Early files of version 3 lack the timestamps, or the
// summary too.
#ifndef PROFKIT_LIB_SPROF_FORMAT_GCC_H
#define PROFKIT_LIB_SPROF_FORMAT_GCC_H

#include <stdbool.h>
#include <stdint.h>

#define PK_GCC_MAGIC "adcg"
#define PK_GCC_SUMMARY_TAG 0xa8000000U
#define PK_GCC_NAMES_TAG 0xaa000000U
#define PK_GCC_FUNCTIONS_TAG 0xac000000U
#define PK_GCC_MODULES_TAG 0xae000000U
#define PK_GCC_WORKING_SET_TAG 0xaf000000U
#define PK_GCC_NO_FILE UINT32_MAX

// Beside these two there are versions 1, 2 and 3.
enum { PK_GCC_VERSION_704 = 0x3430372a, PK_GCC_VERSION_604 = 0x34303670 };
enum { PK_GCC_CALLEE_MARK = 7, PK_GCC_DISCRIMINATOR_BITS = 16, PK_GCC_WORKING_SET_WORDS = 384 };

static inline bool pk_gcc_pads_strings(uint32_t version) { return version != 2 && version != 3; }

#endif

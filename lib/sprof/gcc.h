// GCC's AutoFDO format. Numbers are u32, and counts u64.
//   file      "adcg" version 0, then sections that start with a tag and a length in words
//   names     count {size text}...    the size is in words in version *704, and in bytes in version
//   2 functions count {head frame}... frame     name lines inlinees {location callees count {7
//   name:u64 count}...}... {location frame}...
// A location is line << 16 | discriminator. Totals are not stored.
#ifndef PROFKIT_LIB_SPROF_GCC_H
#define PROFKIT_LIB_SPROF_GCC_H

#define PK_GCC_MAGIC "adcg"
#define PK_GCC_NAMES_TAG 0xaa000000U
#define PK_GCC_FUNCTIONS_TAG 0xac000000U
#define PK_GCC_MODULES_TAG 0xae000000U
#define PK_GCC_WORKING_SET_TAG 0xaf000000U

enum { PK_GCC_VERSION_704 = 0x3430372a, PK_GCC_VERSION_2 = 2 };
enum { PK_GCC_CALLEE_MARK = 7, PK_GCC_DISCRIMINATOR_BITS = 16, PK_GCC_WORKING_SET_WORDS = 384 };

#endif

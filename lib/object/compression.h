// Debug sections that are compressed with zlib, zstd or xz.
#ifndef PROFKIT_LIB_OBJECT_COMPRESSION_H
#define PROFKIT_LIB_OBJECT_COMPRESSION_H

#include "profkit/object/object.h"

enum { PK_UNCOMPRESSED, PK_ZLIB_SECTION, PK_ZSTD_SECTION };

struct pk_compression {
  uint32_t type; // ELF's number, which may be none of the above
  uint64_t size; // when unpacked; 0 if it is not compressed
  struct pk_str data;
};

struct pk_compression pk_section_compression(const struct pk_object *object,
                                             const struct pk_section *section);

// Fails if the sections together would unpack to more than the limit.
struct pk_error *pk_check_unpacked_size(const struct pk_object *object);

// The section's bytes, which are put into `memory` if they have to be unpacked.
struct pk_error *pk_section_unpack(const struct pk_object *object, const struct pk_section *section,
                                   struct pk_arena *memory, struct pk_str *bytes);

// For a section that is an xz file.
struct pk_error *pk_section_unpack_xz(const struct pk_object *object,
                                      const struct pk_section *section, struct pk_buffer *bytes);

#endif

// Debug sections that are compressed with zlib, zstd or xz.
#ifndef PROFKIT_LIB_OBJECT_COMPRESSION_H
#define PROFKIT_LIB_OBJECT_COMPRESSION_H

#include "profkit/object/object.h"

// Fails if the sections together would unpack to more than the limit.
struct pk_error *pk_check_unpacked_size(const struct pk_object *object);

// The section's bytes, which are put into `memory` if they have to be unpacked.
struct pk_error *pk_section_unpack(const struct pk_object *object, const struct pk_section *section,
                                   struct pk_arena *memory, struct pk_str *bytes);

// For a section that is an xz file.
struct pk_error *pk_section_unpack_xz(const struct pk_object *object,
                                      const struct pk_section *section, struct pk_buffer *bytes);

#endif

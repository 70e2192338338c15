// The sections of extbinary and their flags, in words.
#ifndef PROFKIT_LIB_SPROF_FORMAT_SECTIONS_H
#define PROFKIT_LIB_SPROF_FORMAT_SECTIONS_H

#include "binary.h"
#include "profkit/support/base/error.h"

// For messages, such as "the name table".
const char *pk_sprof_describe_section(uint64_t type);

// These two give the words of llvm-profdata's section table.
const char *pk_sprof_section_name(uint64_t type);
void pk_sprof_put_section_flags(struct pk_buffer *out, uint64_t type, uint64_t flags);

// A flag may change a section's layout, so one that we do not know is an error. A section of an
// unknown type is skipped, as the format allows, whatever its flags.
struct pk_error *pk_sprof_check_section_flags(uint64_t type, uint64_t flags);

#endif

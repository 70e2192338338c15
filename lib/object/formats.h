// The readers of the object formats, which fill in a pk_object, and what they share.
#ifndef PROFKIT_LIB_OBJECT_FORMATS_H
#define PROFKIT_LIB_OBJECT_FORMATS_H

#include "profkit/object/object.h"

bool pk_is_macho(struct pk_str head);
bool pk_is_pe(struct pk_str head);

// Reads a file of any format, without looking for its debug file.
struct pk_error *pk_object_read(const struct pk_input *input, struct pk_object **object);

// These fill in an object that has its input.
struct pk_error *pk_elf_read(struct pk_object *object);
struct pk_error *pk_macho_read(struct pk_object *object);
struct pk_error *pk_pe_read(struct pk_object *object);

// Names may share their bytes, so their number and length could multiply.
struct pk_error *pk_object_count_name(struct pk_object *object, size_t size);

// In ppc64 ELFv1 a function's symbol names a descriptor, whose first word points to the code.
void pk_elf_follow_descriptors(struct pk_object *object);

void pk_elf_read_relocations(const struct pk_object *object, const struct pk_section *section,
                             struct pk_relocations *relocations);

#endif

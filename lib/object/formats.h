// The readers of the object formats.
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

// False if no regular file in one of the formats is there.
bool pk_companion_open(struct pk_companion *companion, const char *path);
void pk_companion_close(struct pk_companion *companion);

// The folder that really holds the file, for the caller to free; null for a pipe.
char *pk_object_folder(const struct pk_object *object);

// Reports go on without debug information that cannot be read. This prints and frees the error, and
// says whether there was one.
bool pk_warn_of(struct pk_error *error);

// An input with a copy of the bytes. It is set even if this fails.
struct pk_error *pk_input_from_bytes(const char *name, struct pk_str bytes,
                                     struct pk_input **input);

// The section with such a name as ".debug_info", in any format's spelling; null if there is none.
// `suffix` is "" or ".dwo".
const struct pk_section *pk_find_debug_section(const struct pk_object *file, const char *name,
                                               const char *suffix);

// Whether the file holds DWARF.
bool pk_has_debug_info(const struct pk_object *file);

// Opens the file to which dwz has moved a part of this one's DWARF. It warns if that is missing.
bool pk_open_alt_file(const struct pk_object *file, struct pk_companion *alt);

#endif

// Where the debug information of a program is: in which file, and in which sections.
#ifndef PROFKIT_LIB_OBJECT_DEBUG_FILE_H
#define PROFKIT_LIB_OBJECT_DEBUG_FILE_H

#include "profkit/object/object.h"

// The section with such a name as ".debug_info", in any format's spelling; null if there is none.
// `suffix` is "" or ".dwo".
const struct pk_section *pk_find_debug_section(const struct pk_object *file, const char *name,
                                               const char *suffix);

// Whether the file holds DWARF.
bool pk_has_debug_info(const struct pk_object *file);

// Opens the file to which dwz has moved a part of this one's DWARF. It warns if that is missing.
bool pk_open_alt_file(const struct pk_object *file, struct pk_companion *alt);

#endif

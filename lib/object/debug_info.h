// DWARF from a file of any format, opened with libdw. That library reads only ELF, and before
// version 0.189 no zstd, so it is given an ELF file in memory that borrows the sections' bytes.
#ifndef PROFKIT_LIB_OBJECT_DEBUG_INFO_H
#define PROFKIT_LIB_OBJECT_DEBUG_INFO_H

#include "profkit/object/object.h"

#include <elfutils/libdw.h>

// Those that source lines and inlined code need.
enum pk_debug_section {
  PK_DEBUG_INFO,
  PK_DEBUG_ABBREV,
  PK_DEBUG_LINE,
  PK_DEBUG_LINE_STR,
  PK_DEBUG_STR,
  PK_DEBUG_STR_OFFSETS,
  PK_DEBUG_ADDR,
  PK_DEBUG_RANGES,
  PK_DEBUG_RNGLISTS,
  PK_DEBUG_ALT_LINK,
  PK_DEBUG_SECTION_COUNT
};

// All zeros is empty.
struct pk_debug_info {
  struct pk_str sections[PK_DEBUG_SECTION_COUNT];
  Dwarf *dwarf; // null if there is none
  Elf *elf;
  struct pk_arena memory;
};

void pk_debug_info_cleanup(struct pk_debug_info *info);

// Whether the file holds DWARF.
bool pk_has_debug_info(const struct pk_object *file);

// Finds and unpacks the sections whose names end in `suffix`, which is "" or ".dwo".
struct pk_error *pk_debug_info_load(struct pk_debug_info *info, const struct pk_object *file,
                                    const char *suffix);
// Sets `dwarf` from the sections.
void pk_debug_info_begin(struct pk_debug_info *info, bool big_endian);
// Both steps, for a program or its separate debug file.
struct pk_error *pk_debug_info_open(struct pk_debug_info *info, const struct pk_object *file);

// libdw reports a lack of memory as it does a lack of debug information. Clear errno before a
// call, and call this if it fails.
void pk_check_libdw_memory(void);

// Null if the entry lacks the attribute.
const char *pk_die_string(Dwarf_Die *die, unsigned attribute);

#endif

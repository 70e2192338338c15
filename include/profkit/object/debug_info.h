// DWARF from a file of any format, opened with libdw. That library reads only ELF, and before
// version 0.189 no zstd, so it is given an ELF file in memory that borrows the sections' bytes.
// Memory: the sections that were compressed.
#ifndef PROFKIT_OBJECT_DEBUG_INFO_H
#define PROFKIT_OBJECT_DEBUG_INFO_H

#include "profkit/object/object.h"

#include <elfutils/libdw.h>

// Source lines and inlined code need all but the last, which is for unwinding.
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
  PK_DEBUG_FRAME,
  PK_DEBUG_SECTION_COUNT
};

// All zeros is empty.
struct pk_debug_info {
  struct pk_str sections[PK_DEBUG_SECTION_COUNT];
  bool big_endian;
  unsigned machine;
  Elf *elf; // null until there is a handle
  struct pk_arena memory;
};

void pk_debug_info_cleanup(struct pk_debug_info *info);

// Finds and unpacks the sections whose names end in `suffix`, which is "" or ".dwo".
struct pk_error *pk_debug_info_load(struct pk_debug_info *info, const struct pk_object *file,
                                    const char *suffix);
// Likewise for .debug_frame alone, which may be in the debug file.
struct pk_error *pk_debug_info_load_frames(struct pk_debug_info *info,
                                           const struct pk_object *object);
// A further handle on the sections, which one thread at a time may use, for the caller to end
// before the cleanup. Null if there is no DWARF.
Dwarf *pk_debug_info_new_handle(struct pk_debug_info *info);

// libdw reports a lack of memory as it does a lack of debug information. Clear errno before a
// call, and call this if it fails.
void pk_check_libdw_memory(void);

// These also look at the entries that this one is an instance or the definition of, and give 0 if
// none has the attribute.
const char *pk_die_string(Dwarf_Die *die, unsigned attribute);
uint64_t pk_die_number(Dwarf_Die *die, unsigned attribute);
// This looks only at the entry itself.
uint64_t pk_die_own_number(Dwarf_Die *die, unsigned attribute);

// From the start of a program's first code section to the end of its last. The debug information of
// functions that the linker dropped has addresses outside it, such as 0.
struct pk_code_span {
  uint64_t start, end;
};

struct pk_code_span pk_code_span_of(const struct pk_object *object);

static inline bool pk_code_span_holds(struct pk_code_span code, uint64_t address) {
  return code.start <= address && address < code.end;
}

#endif

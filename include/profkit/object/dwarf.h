// What a program's DWARF says of an address: its source line, its function, and the calls that were
// inlined there. Any number of threads may ask at once. Strings live until it is closed, and equal
// paths are one pointer.
// Memory: the debug sections that had to be unpacked, the units' address ranges, and an index of
// each unit and function that was hit.
#ifndef PROFKIT_OBJECT_DWARF_H
#define PROFKIT_OBJECT_DWARF_H

#include "profkit/object/object.h"
#include "profkit/support/base/vectors.h"

struct pk_source_location {
  const char *path; // null if unknown
  uint32_t line, column, discriminator;
};

// Whatever is not known is 0.
struct pk_source_function {
  const char *name; // the linkage name if there is one
  const char *path;
  uint32_t line;       // where it is declared
  uint32_t class_line; // of a member without a line, as g++ leaves a lambda
};

// A place in a function. If the frame inside it is an inlined call, this is where that call is.
struct pk_source_frame {
  struct pk_source_function function;
  struct pk_source_location location;
};

PK_DEFINE_VECTOR(pk_source_frame_vector, struct pk_source_frame)
PK_DEFINE_VECTOR(pk_source_location_vector, struct pk_source_location)

// The two differ only where the folder of the compilation is a relative one.
enum pk_path_style { PK_PATHS_AS_LLVM, PK_PATHS_AS_GNU };

struct pk_dwarf;

// Without debug information every lookup finds nothing. The object must outlive it.
struct pk_dwarf *pk_dwarf_open(const struct pk_object *object, enum pk_path_style style);
// Names the .dwp file, if that is not beside the program. Call this first; the path is borrowed.
void pk_dwarf_use_package(struct pk_dwarf *dwarf, const char *path);
// Also warns of the .dwo files that were needed and not found.
void pk_dwarf_close(struct pk_dwarf *dwarf);

struct pk_source_location pk_dwarf_find_line(struct pk_dwarf *dwarf, uint64_t address);

// Every row at the nearest address, up to this one, that has rows with a line other than 0.
struct pk_source_location_vector pk_dwarf_find_rows(struct pk_dwarf *dwarf, uint64_t address);

// Innermost first. All but the last were inlined.
struct pk_source_frame_vector pk_dwarf_find_frames(struct pk_dwarf *dwarf, uint64_t address);

// A stretch of a function's own code. A function that was split has several.
struct pk_function_range {
  uint64_t start, end;
  const char *name;     // as in pk_source_function
  const char *producer; // the compiler of its unit, or null
};

PK_DEFINE_VECTOR(pk_function_range_vector, struct pk_function_range)

// Those of all named functions, in the order of the file. This hits every unit.
struct pk_function_range_vector pk_dwarf_list_functions(struct pk_dwarf *dwarf, unsigned threads);

// Where the code of a source line begins.
struct pk_line_start {
  uint64_t address;
  struct pk_source_location location;
  const char *inlined_function; // the innermost one's name, or null
};

PK_DEFINE_VECTOR(pk_line_start_vector, struct pk_line_start)

// All of them, by address.
struct pk_line_start_vector pk_dwarf_list_lines(struct pk_dwarf *dwarf);

#endif
